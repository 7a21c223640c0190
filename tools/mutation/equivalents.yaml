python: []
typescript: []
