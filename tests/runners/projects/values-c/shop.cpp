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
