// A C++ program of many small functions (nlohmann/json): it builds, prints, parses and compares
// documents. Usage: documents [ROUNDS]
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <random>

int main(int argc, char **argv) {
    std::minstd_rand random(1);
    for (long rounds = argc > 1 ? std::atol(argv[1]) : LONG_MAX; rounds; rounds--) {
        nlohmann::json orders;
        for (unsigned i = 0; i < 40; i++) {
            nlohmann::json order = {{"id", random()}, {"customer", std::to_string(random() % 999)}};
            for (auto lines = random() % 5; lines; lines--)
                order["lines"].push_back(
                    {{"count", random() % 9}, {"price", random() % 800 / 8.0}});
            orders.push_back(order);
        }
        nlohmann::json parsed = nlohmann::json::parse(orders.dump());
        if (nlohmann::json::from_cbor(nlohmann::json::to_cbor(parsed)) != orders)
            return std::fputs("the documents differ\n", stderr), 1;
    }
}
