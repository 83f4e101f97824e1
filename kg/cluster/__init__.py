"""Running a build's steps on Dask. Only `connect` and `tasks` import it."""
