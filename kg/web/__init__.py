"""The toolkit for views of the graph, and the page that shows them. Each analysis declares its own."""
