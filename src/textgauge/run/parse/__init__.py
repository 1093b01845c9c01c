"""Parses texts or a file with a parser that was trained here."""
