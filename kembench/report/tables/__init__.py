"""What a report shows, apart from any format."""
