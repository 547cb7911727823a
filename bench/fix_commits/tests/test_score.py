from fix_commits.score import MISSED, Score, score, summary

RANKING = """rank,file,line,function,score,ef,ep,nf,np
1,a.py,1,f,0.3,1,0,1,5
2,a.py,5,g,0.2,1,1,1,4
2,a.py,6,g,0.2,1,1,1,4
2,a.py,7,g,0.2,1,1,1,4
"""


def test_a_tie_is_read_in_random_order_and_a_function_sums_its_lines() -> None:
    assert score(RANKING, ["a.py:1"]) == Score(lines=1, functions=2, failing=2, passing=5)
    assert score(RANKING, ["a.py:7"]) == Score(lines=3, functions=1, failing=2, passing=5)


def test_a_fault_that_is_not_ranked_is_a_miss() -> None:
    assert score(RANKING, ["b.py:1"]) == Score(MISSED, MISSED, failing=2, passing=5)
    assert summary([score("", ["a.py:1"]), Score(3, 1)]) == (
        "line first 0%, in five 50%; function first 50%, in three 50%; "
        "lines read 1003, median 501.5"
    )
