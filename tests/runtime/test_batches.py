from hypothesis import given
from hypothesis import strategies as st

from kinesia_workers.runtime.batches import by_kind, pooled


@given(st.lists(st.lists(st.integers())))
def test_pooled_members_share_one_call_and_return_to_their_groups(groups):
    results = pooled(lambda members: [(member, len(members)) for member in members], groups)
    total = sum(map(len, groups))
    assert results == [[(member, total) for member in group] for group in groups]


@given(st.lists(st.integers()))
def test_items_meet_all_of_their_kind_and_keep_their_order(items):
    results = by_kind(lambda alike: [(item, alike) for item in alike], items, lambda n: n % 3)
    assert results == [(item, [n for n in items if n % 3 == item % 3]) for item in items]
