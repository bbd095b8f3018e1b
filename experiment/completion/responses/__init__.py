"""The ways of answering a completion trial, one file each."""
