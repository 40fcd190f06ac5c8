// A C++ program of generic algorithms (Boost.Graph): it lays out a road network, and finds its
// shortest routes, cheapest spanning tree, regions and a colouring. Nothing is tuned on this one.
// Usage: routes [ROUNDS]
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <boost/graph/kruskal_min_spanning_tree.hpp>
#include <boost/graph/sequential_vertex_coloring.hpp>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <random>

using network =
    boost::adjacency_list<boost::setS, boost::vecS, boost::undirectedS, boost::no_property,
                          boost::property<boost::edge_weight_t, int>>;

int main(int argc, char **argv) {
    const unsigned towns = 400;
    std::minstd_rand random(1);
    for (long rounds = argc > 1 ? std::atol(argv[1]) : LONG_MAX; rounds; rounds--) {
        network roads(towns);
        for (unsigned i = 0; i < 3 * towns; i++) {
            unsigned from = random() % towns, to = (from + 1 + random() % 20) % towns;
            add_edge(from, to, 1 + random() % 100, roads);
        }
        std::vector<int> distances(towns), regions(towns);
        std::vector<std::size_t> colours(towns);
        std::vector<network::edge_descriptor> tree;
        dijkstra_shortest_paths(roads, random() % towns, boost::distance_map(distances.data()));
        kruskal_minimum_spanning_tree(roads, std::back_inserter(tree));
        if (tree.size() + connected_components(roads, regions.data()) != towns ||
            sequential_vertex_coloring(roads, colours.data()) < 2)
            return std::fputs("the network is inconsistent\n", stderr), 1;
    }
}
