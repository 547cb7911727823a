#include <map>
#include <string>
#include <vector>

struct Cart {
    std::map<std::string, int> prices;
    int orders = 0;
    std::string label(const std::vector<std::string> &names);
};

int lookup(int key);
