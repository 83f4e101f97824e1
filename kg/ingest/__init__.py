"""From raw rows to the sorted, columnar log: columns, times, datatypes and filters."""
