"""What the command line and the web view show, apart from how they show it."""
