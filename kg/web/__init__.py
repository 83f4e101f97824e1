"""The pictures: figures drawn from the graph through packaged queries, and the page that shows them."""
