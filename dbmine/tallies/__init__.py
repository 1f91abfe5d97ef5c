"""What functions of several families need to know about columns."""
