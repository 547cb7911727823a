#include "shop.hpp"

std::string Cart::label(const std::vector<std::string> &names)
{
    std::string text;
    std::vector<int> found = {
        0,
    };
    for (const auto &name : names) {
        found.push_back(prices.at(name));
        text += name;
    }
    orders++;
    return text + "!";
}

int lookup(int key)
{
    std::map<int, std::string> names{{1, "a"}};
    int late;
    try {
        late = names.at(key).size();
    } catch (const std::exception &) {
        late = -1;
    }
    return late;
}
