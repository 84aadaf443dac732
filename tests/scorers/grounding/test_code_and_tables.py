"""Code with no fence, figures in tables and lists, and answers that take something back."""

import pytest

from calibrate.text.replies.answer import answer_of


@pytest.mark.parametrize(
    ("written", "other"),
    [
        ("return cells[3]", "return cells[4]"),
        ("print(names[1])", "print(names[2])"),
        ("const first = rows[1];", "const first = rows[2];"),
        ("SELECT tags[1] FROM posts", "SELECT tags[2] FROM posts"),
        ("if scores[1] > limit:", "if scores[2] > limit:"),
        ("sys.argv[1]", "sys.argv[2]"),
        ("lambda row: row[1]", "lambda row: row[2]"),
        ("items[1]", "items[2]"),
        ("puts $row[1]", "puts $row[2]"),
        ("y <- m[1, 2]", "y <- m[2, 1]"),
        ("fmt.Println(args[1])", "fmt.Println(args[2])"),
        ("int sizes[10];", "int sizes[20];"),
        ("return [1, 2]", "return [1, 3]"),
        ("split(a, ', ')", "split(a, ',')"),
        ("rm -rf /tmp/cache; ls", "rm -rf / tmp/cache; ls"),
        ("ls -l | wc", "ls - l | wc"),
        ("x = a - -b", "x = a--b"),
        ("f(1 2)", "f(12)"),
        ("ice cream", "icecream"),
    ],
)
def test_code_that_differs_is_not_equal(score, written, other):
    assert score("equals", written, other).value == 0


@pytest.mark.parametrize(
    ("written", "other"),
    [
        ("total = price * (1 + rate)", "total=price*(1+rate)"),
        ("if (a >= b) { run(a, b); }", "if(a>=b){\n  run(a,b);\n}"),
        ("char *name;", "char* name;"),
        ("a { color: red; }", "a{color:red;}"),
        ('{"tags": ["a b", "c"]}', '{"tags":["a b","c"]}'),
        ("cat log | grep -c error", "cat log|grep -c error"),
        ("(3, 4)", "(3,4)"),
        ("Lisbon is the capital", "Lisbon is the capital[1]."),
        ("Lisbon", "Lisbon[2]"),
        ("E = mc^2", "E = mc^2 [1]"),
    ],
)
def test_spacing_in_code_and_citations_in_prose_do_not_count(score, written, other):
    assert score("equals", other, written).value == 1


@pytest.mark.parametrize("metric", ["fuzzy", "char_recall", "key_recall", "word_f1", "tfidf"])
@pytest.mark.parametrize(
    ("written", "other"),
    [
        ("WHERE stock >= 10", "WHERE stock <= 10"),
        ("if (left && right) {", "if (left || right) {"),
        ("count == limit", "count != limit"),
        ("net = gross - fee", "net = gross + fee"),
        ("total += step", "total -= step"),
        ("return n % size", "return n / size"),
        ("width - margin", "width * margin"),
        ("The dose is ≤ 5 mg.", "The dose is ≥ 5 mg."),
    ],
)
def test_another_operator_costs_something(score, metric, written, other):
    assert score(metric, other, written).value < 0.99


@pytest.mark.parametrize("metric", ["fuzzy", "char_recall", "key_recall", "word_f1"])
@pytest.mark.parametrize(
    ("written", "other"),
    [
        ("x = a + b", "x=a+b"),
        ("WHERE n <> 3", "WHERE n != 3"),
        ("area = 3 × 4", "area = 3 * 4"),
        ("Lisbon - a well-known port", "Lisbon, a well known port"),
        ("Bring tea and/or coffee.", "Bring tea and or coffee."),
    ],
)
def test_spacing_and_the_dashes_of_prose_cost_nothing(score, metric, written, other):
    assert score(metric, other, written).value == 1


@pytest.mark.parametrize(
    ("whole", "cut"),
    [
        ("SELECT id, total FROM orders ORDER BY total DESC", "SELECT id, total FROM orders ORDER BY"),
        ("select * from orders where paid is not null", "select * from orders where paid = 1 and"),
        ("SELECT id\nFROM orders\nWHERE city = 'Ely'", "SELECT id\nFROM orders\nWHERE city = 'El"),
        (
            "def net(gross):\n    return gross - fee(gross) * 2",
            "def net(gross):\n    return gross - fee(gross",
        ),
        ("for row in rows:\n    total += row  # a running sum", "total = 0\nfor row in rows:"),
        ("const sum = a + b + c;", "function sum(a, b) {\n  const c = a + b;"),
        ("docker run --rm -p 8080:80 nginx", "docker run --rm -p 8080:80 \\"),
        ("grep -r error /var/log | sort | uniq -c", "grep -r error /var/log | sort |"),
        (
            "Run this query:\nSELECT name FROM pets WHERE age < 3",
            "x = 3\nNow that we have it we can go on to",
        ),
        ("let total: u32 = prices.iter().sum();", "let total: u32 ="),
        ("cd app\ngit push origin main", 'git commit -m "mend the'),
        ("from os import path, sep", "result = first +"),
        ("Return it to us within a month.", "return the parcel to us within a month of the"),
    ],
)
def test_code_is_cut_off_only_where_it_needs_more(score, whole, cut):
    assert score("cut_off", whole).value == 0
    assert score("cut_off", cut).value == 1


@pytest.mark.parametrize(
    ("context", "right", "wrong"),
    [
        ("sku,width,height\nA,120,450\nB,80,300", "It is 450 high.", "It is 120,450 high."),
        ("id,qty\n1,25\n2,40", "There are 25.", "There are 1.25."),
        ("city,people\nEly,20,256", "It has 20256.", "It has 256."),
        ("bolts,30,500", "There are 500 bolts.", "There are 30,500 bolts."),
        ('name,sales\nEly,"1,200"', "Sales were 1200.", "Sales were 200."),
        ("Artikel;Preis\nLampe;12,50", "It costs 12.50.", "It costs 50."),
        ("color = rgb(255,128,100)", "Green is 128.", "It is 255,128,100."),
        ('{"sizes":[[1,200],[3,400]]}', "One is 400.", "One is 3,400."),
        ("The hall seats 1,200,\nand the yard 3,400.", "It seats 1200.", "It seats 200."),
        ("Visitors (12,500) came.", "12500 came.", "500 came."),
        ("| Part | Length (cm) |\n|---|---|\n| Rod | 150 |", "It is 1.5 m long.", "It is 150 mm long."),
        (
            "| Year | Sales (€ bn) |\n|---|---|\n| 2025 | 3.1 |",
            "They were €3,100 million.",
            "They were €3.1 million.",
        ),
        (
            "| Year | Sales ($M) |\n|---|---|\n| 2025 | 3.1 |",
            "They were 3.1 in 2025.",
            "They were €3.1 million.",
        ),
        ("| Plan | Users (thousands) |\n|---|---|\n| Pro | 45 |", "It has 45,000.", "It has 45 million."),
        ("| | Mini |\n|---|---|\n| Storage (GB) | 64 |", "It has 64 GB.", "It has 64 MB."),
        ("| Size | Mass (kg) | Stock |\n|---|---|---|\n| S | 2 | 30 |", "30 days of stock.", "It is 2 g."),
        ("| Job | Time (days) |\n|---|---|\n| Fix | 5 hours |", "It takes 5 hours.", "It takes 5 days."),
        ("name,weight_kg\ncrate,18", "It weighs 18 kg.", "It weighs 18 lb."),
        ("Item\tShare (%)\nTea\t35", "It is 35%.", "It is $35."),
        ("Warranty (months): 24", "It lasts 2 years.", "It lasts 24 years."),
        ('{"timeout_ms": 500}', "It is 0.5 seconds.", "It is 500 seconds."),
        (
            "| Ware | Lieferzeit (Tage) |\n|---|---|\n| Tisch | 4 |",
            "Es dauert 4 Tage.",
            "Es dauert 4 Wochen.",
        ),
        (
            "| 部門 | 売上（百万円） |\n|---|---|\n| 本社 | 120 |",
            "売上は1億2000万円です。",
            "売上は120万円です。",
        ),
        ("We match 401(k) payments.", "We match 401k payments.", "We match 403k payments."),
        ("We match 401k payments.", "We match 401(k) payments.", "We match 403(b) payments."),
        ("Support is open 24/7.", "It is open 24 hours a day, 7 days a week.", "It is open 12 hours a day."),
        ("Support is open 24 hours.", "It is open 24/7.", "It is open 24 days."),
    ],
)
def test_a_figure_is_read_in_its_table_or_list(score, context, right, wrong):
    assert score("numbers", right, row={"context": context}) == (1, "")
    assert score("numbers", wrong, row={"context": context}).value < 1


@pytest.mark.parametrize(
    ("question", "output", "passes"),
    [
        ("Can I return it after 12 days?", "Yes, 12 days is within the 30 days.", True),
        ("Can I return it after 12 days?", "Yes, 12 days is fine.", True),
        ("Is the return window 60 days?", "No, the window is 30 days, not 60 days.", True),
        ("Is the return window 60 days?", "Yes, the window is 60 days.", False),
        ("Can I return it after 12 days?", "Yes, 12 days is within the 45 days.", False),
        ("Can I return it after 12 days?", "Yes, 12 weeks is fine.", False),
    ],
)
def test_a_figure_from_the_question_is_not_made_up_unless_it_replaces_one(score, question, output, passes):
    row = {"input": question, "context": "The return window is 30 days."}
    assert (score("numbers", output, row=row).value == 1) is passes
    assert score("wrong_number", output, row=row).value == (not passes)


@pytest.mark.parametrize(
    ("output", "right", "wrong"),
    [
        ("The answer is 7. Wait, no, it is 8.", "8", "7"),
        ("\\boxed{12}\nActually, it's 15.", "15", "12"),
        ("Answer: B. Sorry, I meant C.", "C", "B"),
        ("The answer is Oslo. No wait, it is Bergen.", "Bergen", "Oslo"),
        ("The answer is 40. Correction: 44.", "44", "40"),
        ("The answer is 7. Wait, let me check: 14 / 2 works in 1 step.", "7", "1"),
        ("The answer is 7. Actually, 8 is a common mistake.", "7", "8"),
        ("The answer is Oslo. Actually, it is Norway's largest city too.", "Oslo", "Norway"),
    ],
)
def test_a_correction_replaces_the_answer(score, output, right, wrong):
    assert score("final_answer", output, right).value == 1
    assert score("final_answer", output, wrong).value == 0


@pytest.mark.parametrize(
    ("output", "answer"),
    [
        ("```thinking\nMaybe 3.\n```\nIt is 4.", "It is 4."),
        ("```reasoning\nTry:\n```python\nf(3)\n```\nNo.\n```\nIt is 4.", "It is 4."),
        ("```thinking\nMaybe 3, or", ""),
        ("```python\nthinking = 3\n```", "thinking = 3"),
    ],
)
def test_a_thinking_fence_is_reasoning(output, answer):
    assert answer_of(output) == answer
