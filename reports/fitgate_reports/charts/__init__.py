"""Pictures as coordinates. The templates turn them into SVG, and the style sheet colours them."""
