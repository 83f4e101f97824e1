"""Running steps on Dask workers. A build in one process imports none of this."""
