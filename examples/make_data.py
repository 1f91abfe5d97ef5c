"""Generates the example data, which is made up: `python examples/make_data.py`."""

import csv
import datetime
import itertools
import math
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


def customers(chance):
    for customer_id in range(1, 601):
        plan = chance.choices(["basic", "plus", "premium"], [5, 3, 2])[0]
        age = min(max(round(chance.gauss(42, 13)), 18), 85)
        income = round(chance.lognormvariate(10.2 + age / 100, 0.4), -1)
        months = chance.randint(1, 72)
        spend = round({"basic": 20, "plus": 45, "premium": 80}[plan] + income / 5000 + chance.gauss(0, 6), 2)
        complaints = chance.choices(range(5), [50, 25, 13, 8, 4])[0]
        risk = -1 + 0.9 * complaints - months / 20 + (plan == "basic")
        churned = chance.random() < 1 / (1 + math.exp(-risk))
        region = chance.choice(["east", "north", "south", "west"])
        age, income, region = (None if chance.random() < 0.06 else known for known in (age, income, region))
        yield customer_id, age, income, months, spend, complaints, plan, region, str(churned).lower()


def signups(chance):
    """Customers as a careless form would store them: with stand-ins for gaps, variant spellings and repeats."""
    for signup_id, age, income, months, spend, _, plan, region, churned in itertools.islice(customers(chance), 200):
        spelt = chance.choices([plan, plan.title(), f"{plan} "], [18, 1, 1])[0]
        row = signup_id, age or -999, income or "NA", months, spend, spelt, region or "unknown", "web", churned
        yield from [row] * (1 + (chance.random() < 0.03))


def scored(chance):
    """Customers with what two rules of thumb say of them: whether they will leave, and what they spend."""
    for customer_id, _, _, months, spend, complaints, plan, _, churned in itertools.islice(customers(chance), 300):
        score = round(1 / (1 + math.exp(0.5 - complaints + months / 20)), 2)
        usual_spend = {"basic": 29, "plus": 54, "premium": 89}[plan]
        yield customer_id, plan, churned, str(score >= 0.5).lower(), score, spend, usual_spend


def shoppers(chance):
    """Of four kinds, by the days since their last order, their orders a year, their usual basket and its discount."""
    kinds = [(12, 40, 35, 0.05), (30, 8, 190, 0.04), (25, 16, 45, 0.35), (260, 3, 50, 0.1)]
    for shopper_id in range(1, 501):
        days, count, basket, discount = (
            usual * chance.lognormvariate(0, 0.2) for usual in chance.choices(kinds, [4, 2, 3, 2])[0]
        )
        yield shopper_id, round(days), round(count), round(basket, 2), round(discount, 2)


def payments(chance):
    """Two months of card payments. In the last three days, every 20th is planted fraud of one of three kinds."""
    habits = [(card, chance.choice([15, 30, 60, 400]), chance.choice(["DE", "FR", "NL"])) for card in range(101, 113)]
    for number in range(1200):
        card, usual, country = chance.choice(habits)
        day = datetime.date(2025, 3, 1) + datetime.timedelta(number // 20)
        amount, hour, distance = usual * chance.uniform(0.4, 1.6), chance.randint(8, 21), chance.uniform(0, 25)
        if is_fraud := number >= 1140 and number % 20 == 7:
            match number // 20 % 3:
                case 0:  # ordinary for others, but not for this card
                    card, usual, country = min(habits, key=lambda habit: habit[1])
                    amount = 420
                case 1:
                    hour, distance, country = 3, 9400, "BR"
                case 2:
                    amount = 4800
        yield number + 1, card, day, hour, round(amount, 2), round(distance, 1), country, str(is_fraud).lower()


def write_csv(name, header, rows):
    with (HERE / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


if __name__ == "__main__":
    baskets = list(orders(random.Random(0)))
    lines = [(order_id, store, product) for order_id, store, products in baskets for product in products]
    write_csv("orders.csv", ["order_id", "store", "product"], lines)
    (HERE / "baskets.txt").write_text("".join(",".join(products) + "\n" for *_, products in baskets[:100]))
    columns = ["customer_id", "age", "income", "months", "spend", "complaints", "plan", "region", "churned"]
    write_csv("customers.csv", columns, customers(random.Random(1)))
    columns = ["signup_id", "age", "income", "months", "spend", "plan", "region", "channel", "churned"]
    write_csv("signups.csv", columns, signups(random.Random(2)))
    columns = ["customer_id", "plan", "churned", "prediction", "score", "spend", "predicted_spend"]
    write_csv("scored.csv", columns, scored(random.Random(3)))
    columns = ["shopper_id", "days_since_order", "orders", "basket", "discount"]
    write_csv("shoppers.csv", columns, shoppers(random.Random(4)))
    columns = ["payment_id", "card", "day", "hour", "amount", "km_from_home", "country", "is_fraud"]
    write_csv("payments.csv", columns, payments(random.Random(5)))
