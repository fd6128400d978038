"""What the commands do: jobs of several stages, and work that is made of jobs."""
