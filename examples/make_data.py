"""Generates the example data, which is made up: `python examples/make_data.py`."""

import csv
import random
from pathlib import Path

HERE = Path(__file__).parent
HABITS = [
    (0.16, ["bread", "butter", "jam"]),
    (0.12, ["pasta", "tomatoes", "basil", "parmesan"]),
    (0.10, ["beer", "crisps"]),
    (0.14, ["cereal", "milk"]),
    (0.06, ["flour", "eggs", "sugar", "butter"]),
    (0.08, ["coffee", "milk", "biscuits"]),
]
STAPLES = ["milk", "bread", "apples", "bananas", "eggs", "cheese", "rice", "tea", "onions", "yoghurt", "soap"]


def orders(chance):
    for order_id in range(1, 601):
        store = chance.choice(["north", "south"])
        products = set(chance.choices(STAPLES, range(len(STAPLES), 0, -1), k=chance.randint(1, 3)))
        for share, habit in HABITS:
            if chance.random() < share:
                products.update(product for product in habit if chance.random() < 0.8)
        yield order_id, store, sorted(products)


def write_csv(name, header, rows):
    with (HERE / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


if __name__ == "__main__":
    baskets = list(orders(random.Random(0)))
    lines = [(order_id, store, product) for order_id, store, products in baskets for product in products]
    write_csv("orders.csv", ["order_id", "store", "product"], lines)
    (HERE / "baskets.txt").write_text("".join(",".join(products) + "\n" for *_, products in baskets[:100]))
