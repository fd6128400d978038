"""Table and claim files, and the races that they need. Nothing here renders or measures."""
