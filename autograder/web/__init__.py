"""The marking app: a local web server over a results folder."""
