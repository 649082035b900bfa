"""Edge tables, edge lists and matrices, in text and in workbooks."""

import pytest

from graphinsight_core.graphs.readers import ColumnError, Receipt, read_bytes
from tests.readers.helpers import edges, notes, read, refusal, workbook


@pytest.mark.parametrize(
    "text",
    [
        "Flights from A to B, 2024\nExported,today\n\nFrom,To,Count\na,b,1.5\nb,c,2\nTotal,,3.5",
        "Flights from A to B\n\nfrom to weight\na b 1,5\nb c 2",
        '"from" "to" "weight"\n"1" "a" "b" 1.5\n"2" "b" "c" 2',
        "id,from_station,to_station,Weight (kg)\n7,a,b,1.5\n8,b,c,2",
        "From node id, To node id, amount\na,b,1.5\nb,c,2",
        ":START_ID,:END_ID,weight\na,b,1.5\nb,c,2",
        "| from | to | weight |\n|---|---|--:|\n| a | b | 1.5 |\n| b | c | 2 |",
        "Von;Nach;Gewicht\na;b;1,5\nb;c;2",
        "a -> b 1.5\nb -> c 2",
    ],
)
def test_one_directed_table_in_many_forms(text):
    assert edges(text) == "a>b=1.5; b>c=2"


@pytest.mark.parametrize(
    "text",
    [
        "Source,Target,Weight\na,b,1.5\nb,c,2",
        "SOURCE ; TARGET ; WEIGHT\n a ; b ; 1,5\nb;c;2",
        "source\ttarget\tedge_weight\na\tb\t1.5\n\n\t\t\nb\tc\t2.0",
        '"Source", "Target", "Weight"\n"a", "b", "1.5"\n"b", "c", "2"',
        "Weight,Target,Source\n1.5,b,a\n2e0,c,b",
        "Source,Target,Weight,\na,b,1.5,\nb,c,2,\n,,,",
        "sep=;\nSource;Target;Weight\na;b;1.5\nb;c;2",
        ",source,target,weight\n0,a,b,1.5\n1,b,c,2",
        "SOURCEID,TARGETID,value\na,b,1.5\nb,c,2",
        "# source, target, weight\na,b,1.5\n# a remark\nb,c,2",
        "Source,Target,Weight\na,b,1.5\nSource,Target,Weight\nb,c,2",
        "a,b,1.5\nb,c,2",
        "a b 1,5\nb c 2",
        "a  b\t1.5  # the first\n#\n# more\nb c 2",
        "My little network\n\na b 1.5\nb c 2",
        "3 2\na b 1.5\nb c 2",
        "#node1\tnode2\tcombined_score\na\tb\t1.5\nb\tc\t2",
        "Person A,Person B,strength\na,b,1.5\nb,c,2",
        "Made by,me\nhero,comic,weight\na,b,1.5\nb,c,2",
        ",0,1,2\n0,a,b,1.5\n1,b,c,2",
        "0,1,2\na,b,1.5\nb,c,2",
        '"","V1","V2","V3"\n"1","a","b",1.5\n"2","b","c",2',
    ],
)
def test_one_undirected_table_in_many_forms(text):
    assert edges(text) == "a~b=1.5; b~c=2"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("start,end\nend,start", "start>end; end>start"),
        ("node1,node2\nnode3,node4", "node1~node2; node3~node4"),
        ("a,b\nb,c\nhead,tail\nc,d", "a~b; b~c; head~tail; c~d"),
        ("source,a,3\na,target,2", "source~a=3; a~target=2"),
        ("#tag other\nother #news", "#tag~other; other~#news"),
        ("1 2\n#2 3\n3 4\n4 5", "1~2; 3~4; 4~5"),
        ("1,2,3\n2,3,4\n3,1,5", "1~2=3; 2~3=4; 3~1=5"),
        ("1 2\t3\n2 3\t4", "1~2=3; 2~3=4"),
        ("Route 1\tRoute 2\nRoute 2\tRoute 3", "Route 1~Route 2; Route 2~Route 3"),
        ("ID,Parent ID,Name\n1,0,x\n2,1,y", "1~0; 2~1"),
        ("id,buyer,seller\n1,a,b\n2,b,c", "a~b; b~c"),
        ("hero,comic\nA,X\nB,X\nC,Y\nD,Z", "A~X; B~X; C~Y; D~Z"),
        ("Source,Target\na,b\n\nFrom my own notes", "a~b"),
        ("Source,Target\na,b\nb,a", "a>b; b>a"),
        ("0 1 0 0\n0 0 2 0\n0 0 1 0\n0 0 0 0", "0>1=1; 1>2=2; 2>2=1"),
        ("a pp b\nb pd c", "a~b; b~c"),
        ("1 2 1082040961\n2 3 1082155839", "1~2; 2~3"),
        ("3 3 2\n2 1\n3 2", "2~1; 3~2"),
        ("% bip unweighted\n1 1\n1 2", "L1~R1; L1~R2"),
        ("% asym unweighted\n1 2 1 1082040961\n2 3 1 1082155839", "1>2; 2>3"),
        ("# Undirected graph\n# FromNodeId ToNodeId\n1 2\n2 1", "1~2; 2~1"),
        ("# Films directed by one person\n1 2\n2 3", "1~2; 2~3"),
        ("Source,Target,Type\na,b,Directed\nb,c,undirected", "a>b; b>c; c>b"),
        ("Source,Target,Type\na,b,mutual\nb,c,friend", "a~b; b~c"),
        ("Source,Target,Value\na,b,high\nb,c,low", "a~b; b~c"),
        (",from,to,k,w\n0,1,2,0,5\n1,2,3,0,6\n2,3,4,0,7\n3,4,1,0,8", "1>2=5; 2>3=6; 3>4=7; 4>1=8"),
    ],
)
def test_tables_that_invite_a_misreading(text, expected):
    assert edges(text) == expected


@pytest.mark.parametrize(
    "name",
    ["NA", "007", "1e3", "null", "1.0", "#tag", "# Title", "<b>x</b>", "%", "a  b", "→", "=1+1"],
)
def test_names_stay_as_typed(name):
    assert read(f"Source,Target\n{name},x\nx,{name}").graph.nodes == (name, "x")


def test_one_name_is_one_node_however_its_accents_and_breaks_are_stored():
    graph = read('Source,Target\nZu\u0308rich,"old\n mill"\nold mill,Zürich').graph
    assert graph.nodes == ("Zürich", "old mill")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "1,000"], [1234.5, 1000]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1\u00a0234,5", "−2"], [1234.5, -2]),
        (["0,125", "1,500"], [0.125, 1.5]),
        (["1.234", "１２"], [1.234, 12]),
    ],
)
def test_the_whole_column_decides_the_decimal_mark(cells, expected):
    text = "from\tto\tweight\n" + "\n".join(f"a\tb\t{cell}" for cell in cells)
    assert [edge.weight for edge in read(text).graph.edges] == expected


def test_an_ambiguous_comma_is_settled_by_the_separator_or_the_user():
    assert edges("from;to;weight\na;b;1,234") == "a>b=1.234"
    assert edges('from,to,weight\na,b,"1,234"') == "a>b=1234"
    assert "choose the decimal mark" in refusal("from\tto\tweight\na\tb\t1,234")
    assert edges("from\tto\tweight\na\tb\t1,234", decimal=".") == "a>b=1234"
    assert edges("from;to;weight\na;b;1.234", decimal=",") == "a>b=1234"


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("from;to;weight\na;b;1.234", "“1.234” (line 2) was read as 1.234"),
        (
            "from,to,weight\na,b,2\nb,c,",
            "weight of 1 was given to 1 edge with none (first: line 3)",
        ),
        ("from,to,year\na,b,2020", "Left out of the edges: “year” (1 value)"),
        ("from,to\nmill,a\nMill,b", "“mill” and “Mill” were kept as two"),
        ("Title\nfrom,to\na,b", "Left out as a title: line 1"),
        ("hero,comic\nA,X\nB,X\nB,Y\nC,Y", "“hero, comic”) was read as column names"),
        ("ann,bob\ncat,dan", "“ann, bob”) was read as an edge"),
        ("# Nodes: 9 Edges: 5\n1 2", "counts 5 edges, but the file lists 1"),
        ("a b\nb a", "read as directed"),
    ],
)
def test_assumptions_are_noted(text, note):
    assert note in notes(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Source,Target\na,b\n\n ,c", "no source in line 4"),
        ('Source,Target\n"two\nlines",b\nc', "no target in line 4"),
        ("Source,Target,Weight\na,b,1\nb,c,NaN", "“NaN” (line 3)"),
        ("Source,Target,Weight\na,b,1e999", "“1e999” (line 2)"),
        ("Source,Target,Weight\na,b,1_0", "“1_0” (line 2)"),
        ("Source;Target;Weight\na;b;1.5\nb;c;2,5", "“2,5” (line 3)"),
        ("Source,Target,Weight\na,b,1,5\nb,c,2,5", "4 cells in line 2"),
        ("a b\nb c\nNew York Boston", "3 cells in line 3"),
        ('Source,Target\na,"b\nc,d\ne,f', "quotation mark in line 2"),
        ('Source,Target\na,b\nc,"d', "quotation mark in line 3"),
        ("Source,Target,Type\na,b,Directed\nb,c,Directd", "“Directd” (line 3)"),
        ("Source,Target\n", "no edges"),
        ("apples\npears", "not a graph"),
        (",a,b,c,d\na,0,1,0,0\nb,0,0,x,0\nc,0,0,0,1\nd,0,0,0,0", "“x” (line 3)"),
        (",a,b,c,d\na,0,1,0,0\nb,0,0,1\nc,0,0,0,1\nd,0,0,0,0", "line 3 has 3 entries"),
        (",a,b,c,d\na,0,1,0,0\nb,0,0,1,0\nc,0,0,0,1", "no row for “d”"),
    ],
)
def test_faults_are_named_with_their_line(text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        "Id,Label\n0,mill\n1,cafe",
        "0,a,b,1\n1,b,c,1\n2,c,d,1\n3,d,e,1\n4,e,a,1",
        "Target,Weight\nmill,1\ncafe,2",
        "date,buyer,seller,price\nMay,a,b,1\nJune,b,c,2",
        ",p,q,r,s,t\na,0,1,0,0,1\nb,1,0,0,1,1",
    ],
)
def test_unclear_columns_are_offered_for_choice(text):
    with pytest.raises(ColumnError, match="choose the source and target columns") as caught:
        read(text)
    assert len(caught.value.columns) == len(text.split("\n")[0].split(","))


def test_the_user_overrides_columns_weights_and_direction():
    text = "date,buyer,seller,price\nMay,a,b,1\nJune,b,c,2"
    reading = read(text, source="Seller", target="buyer", weight="price", directed=True)
    columns = ("date", "buyer", "seller", "price")
    table = "Comma-separated edge table"
    unused = ("Left out of the edges: “date” (2 values).",)
    assert reading.receipt == Receipt(table, columns, "seller", "buyer", "price", False, unused)
    assert reading.graph.edges == (("b", "a", 1), ("c", "b", 2))
    assert edges("from,to,weight\na,b,x", weighted=False, directed=False) == "a~b"
    assert edges("from,to\na,b", source="to") == "b>a"
    assert edges("ann,bob\ncat,dan", header=True) == "cat~dan"
    assert edges("from,to\na,b", header=False) == "from~to; a~b"
    assert "“cost”" in refusal(text, source="buyer", target="seller", weight="cost")


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,0,2,0\nb,2,0,3\nc,0,3,0",
        "name;c;a;b\na;0;0;2\nb;3;2;0\nc;0;0;3",
        "Roads, in km\n,a,b,c\na,-,2,NA\nb,2,-,3\nc,NA,3,-",
        ",a,b,c\na,0,2,0\nb,,0,3\nc,,,0",
        ",a,b,c,Total\na,0,2,0,2\nb,2,0,3,5\nc,0,3,0,3\nTotal,2,5,3,10",
        ",a,b,c,Remarks\na,0,2,0,new\nb,2,0,3,\nc,0,3,0,old",
        "a,b,c,\n0,2,0,a\n2,0,3,b\n0,3,0,c",
        "a,b,c\n0,2,0\n2,0,3\n0,3,0",
        '"from" "a" "b" "c"\n"1" "a" NA 2 NA\n"2" "b" 2 NA 3\n"3" "c" NA 3 NA',
        "a 0 2 0\nb 2 0 3\nc 0 3 0",
    ],
)
def test_one_matrix_in_many_forms(text):
    assert edges(text) == "a~b=2; b~c=3"


def test_a_matrix_of_ones_has_no_weights_and_a_triangle_of_zeros_is_directed():
    assert edges("0 1 1\n0 0 1\n0 0 0") == "0>1; 0>2; 1>2"


def test_a_symmetric_matrix_read_as_directed_keeps_both_halves():
    assert edges(",a,b\na,0,1\nb,1,0", directed=True) == "a>b; b>a"


def test_a_workbook_is_read_from_the_sheet_that_has_edges():
    data = workbook(
        About=[["Made for a class"]],
        Nodes=[["Id", "Label"], [7, "mill"]],
        Roads=[[], [None, "Roads"], [None, "From", "To", "Weight"], [None, 7.0, "007", 2.5]],
        Rails=[["From", "To"], ["a", "b"]],
    )
    assert edges(data) == "mill>007=2.5"
    assert "“Roads” was read" in notes(data)
    assert edges(data, sheet="rails") == "a>b"
    assert "no sheet “Canals”" in refusal(data, sheet="Canals")


def test_a_workbook_may_hold_a_matrix():
    rows = [[None, "a", "b", "c"], ["a", None, 1.234], ["b", 1.234], ["c"]]
    graph = read(workbook(Sheet=rows)).graph
    assert (graph.nodes, graph.edges) == (("a", "b", "c"), (("a", "b", 1.234),))


def test_a_fault_in_a_workbook_names_its_row():
    assert "row 3" in refusal(workbook(Sheet=[["From", "To"], ["a", "b"], ["c"]]))


@pytest.mark.parametrize("again", ["amitie\u0301", "amiti\u00e9 "])
def test_one_type_written_in_two_ways_is_still_no_relation(again):
    table = f"source,target,type\na,b,amiti\u00e9\nb,c,{again}\n"
    assert read_bytes(table.encode(), "ties").graph.relations == ()
