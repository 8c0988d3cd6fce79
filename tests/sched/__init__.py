"""This file lets the folder win over the standard library's module of the same name."""
