"""The build folder: its manifest, its staging, its earlier formats, and exports of it."""
