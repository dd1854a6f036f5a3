"""What is asked: when a study is done, and which arms are the answer. One goal a file."""
