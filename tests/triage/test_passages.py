from memory.passages import MAX_CHARACTERS, passages
from memory.records.incident import Incident


def test_a_document_without_spaces_reaches_hindsight_whole():
    text = "数据库连接池耗尽。" * 1000 + "根因是锁"
    pieces = [each.text for each in passages(Incident(id="INC-1", title="故障", text=text))]
    assert pieces[-1].endswith("根因是锁")
    assert max(map(len, pieces)) <= MAX_CHARACTERS
