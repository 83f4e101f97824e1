"""Running a build's steps on Dask. Of these modules, a build in one process imports only `options`."""
