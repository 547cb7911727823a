module hook

go 1.20
