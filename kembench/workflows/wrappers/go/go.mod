module wrapper

go 1.26
