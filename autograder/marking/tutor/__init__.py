"""Works out what to tell a student about a failure. Nothing in here changes a mark."""
