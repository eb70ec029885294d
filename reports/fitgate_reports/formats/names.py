"""The names of the report files, and the line that marks them as fitgate's."""

DEFAULT_FOLDER = "fitgate-report"
JSON = "report.json"
JUNIT = "junit.xml"
MARKDOWN = "report.md"
HTML = "report.html"

SIGNATURE = "Written by fitgate, whose next run replaces this file"
"""Near the top of every format: it tells our files from the user's."""
