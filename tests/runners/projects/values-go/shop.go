package shop

import "errors"

type Item struct {
	Name  string
	Price int
}

var limit = 10

func Total(items []Item, rates map[string]int, cut *Item) (int, error) {
	var names []string
	sum := 0
	for _, item := range items {
		if item.Price < limit {
			continue
		}
		names = append(names, item.Name)
		sum += item.Price * rates[item.Name]
	}
	if len(names) == 0 {
		return 0, errors.New("empty")
	}
	return sum - cut.Price, nil
}

func Double[T int | float64](n T) T {
	return n + n
}
