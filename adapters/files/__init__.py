"""Readers of exported chats."""
