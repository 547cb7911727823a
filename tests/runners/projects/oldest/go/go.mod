module sign

go 1.20
