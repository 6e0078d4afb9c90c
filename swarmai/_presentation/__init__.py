"""Plots, tables for papers, reports and the live view."""
