module neighbours

go 1.18
