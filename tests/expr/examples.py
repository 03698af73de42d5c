"""A made-up table and formulas over it that, between them, use every operator."""

import numpy as np
import pandas as pd

from dtgui.data.column import Column, ColumnInfo
from dtgui.data.reading.frames import from_frame
from dtgui.data.table import Table

FILLED = 12  # The rows above this one have no blanks.
N = None
FRAME = pd.DataFrame(
    {
        "x": [2.675, -2.5, 0, 1.005, 1234.5678, -0.1, 0.5, 15, -7, 0.7, 1e-5, 250, N, 3, N, -8.0],
        "k": [2, 0, 3, 2, -2, 1, 0, -1, 3, 1, 5, -2, 2, N, N, 0.5],
        "s": [
            *("Ann  Lee", "o'NEIL x", "12", "-3.50", "a*b?", "TRUE", "1.2.3", 'say "a"'),
            *("b\\a", "ANN  LEE", "-", "1 2", N, "a", N, "Élan"),
        ],
        "u": ["ann  lee", "x", "1", ".", "*", "e", "2", '"', "\\", "N", "b", "2", "a", N, N, "é"],
        "d": pd.to_datetime(
            [
                *("2024-02-29 13:05:09", "1999-12-31", "2100-03-01", "2000-02-29", "2023-01-31"),
                *("1970-01-01", "1969-12-31 23:59:59", "2100-02-28", "2021-08-31 06:00:00"),
                *("1901-01-01", "2400-02-29", "2024-12-01", N, "2020-05-05", N, "2020-01-01"),
            ],
            format="ISO8601",
        ),
    }
).astype({"x": float, "k": float})


def table():
    def words(name):
        codes, labels = pd.factorize(FRAME[name])
        return Column(ColumnInfo(name, "category"), codes.astype(np.int32), labels)

    return Table((*from_frame(FRAME[["x", "k", "d"]]).columns, words("s"), words("u")))


# A spreadsheet gives the same answer to these as they stand, wherever no cell is blank.
AS_IN_EXCEL = """
REPLACE([s],2,ABS([k]),"<>")
[x]+[k]*2-1 ¦ -[x]^2 ¦ 2^3^[k] ¦ [x]-([k]-1) ¦ [x]/[k] ¦ [x]/4/2 ¦ 1/2*[k] ¦ [x]% ¦ --[x] ¦ 2^-[k]
1+[k]&2*3 ¦ [k]&1="21" ¦ ([x]>0)+([k]>0) ¦ [x]<[k] ¦ [x]<=0 ¦ [x]>[k] ¦ [x]>=15 ¦ [x]=0 ¦ [x]<>[k]
[x]+0.1>=0.8 ¦ [x]+0.1=0.8 ¦ [x]+0.1<0.8 ¦ [x]+0.1<>0.8 ¦ [x]*3>2.1 ¦ [x]*3<=2.1 ¦ ABS([x])
SIGN([x]) ¦ SQRT([x]) ¦ EXP([k]) ¦ LN([x]) ¦ LOG10([x]) ¦ LOG([x]) ¦ LOG([x],[k])
POWER([x],[k]+10) ¦ PI()*[x] ¦ MOD([x],[k]) ¦ MOD([k],-3) ¦ MOD([x],2) ¦ INT([x]) ¦ TRUNC([x])
ROUND([x],2) ¦ ROUND([x],0) ¦ ROUND([x],[k]) ¦ ROUND([x],-1) ¦ ROUNDUP([x],[k]) ¦ ROUNDDOWN([x],[k])
ROUNDUP([x]*3,1) ¦ ROUNDDOWN([x]+0.1,1) ¦ MROUND(ABS([x]),5) ¦ FLOOR(ABS([x]),0.1) ¦ FLOOR([x],2)
CEILING([x],2) ¦ SUM([x],[k],1) ¦ AVERAGE([x],[k],4) ¦ MAX([x],[k],1) ¦ MIN([x],[k])
COUNT([x],[s]) ¦ IF([x]>0,"up","down") ¦ IF([k],[x],-1) ¦ IF([x]>0,[k]>0,TRUE)
IFS([x]>1,"a",[x]>0,"b",TRUE,"c") ¦ SWITCH([k],2,"two",3,"three","other") ¦ CHOOSE([k],10,20,30)
AND([x]>0,[k]>0,[x]<9) ¦ OR([x]>9,[k]=0) ¦ NOT([x]>0) ¦ ISEVEN([x]) ¦ ISODD([k])
IFERROR([x]/[k],-1) ¦ ISERROR(1/[k]) ¦ ISNUMBER([x]) ¦ ISNUMBER([s]) ¦ ISTEXT([s]) ¦ ISBLANK([x])
ISBLANK([s]) ¦ [x]="" ¦ [s]<>"" ¦ COUNTA([x],[s],[d]) ¦ IF([k]>0,[x],NA()) ¦ LOWER([s]) ¦ UPPER([s])
PROPER([s]) ¦ TRIM(" "&[s]&"   z ") ¦ LEN([s]) ¦ LEN([s])/4 ¦ LEFT([s]) ¦ LEFT([s],[k])
RIGHT([s],3) ¦ RIGHT([s],[k]) ¦ MID([s],2,3) ¦ MID([s],[k],[k]) ¦ EXACT([s],[u]) ¦ [s]=[u]
[s]<>"TRUE " ¦ [s]="élan" ¦ LEFT([s])<"b" ¦ LEFT([s])<="b" ¦ LEFT([s])>"b" ¦ LEFT([s])>="b"
SUBSTITUTE([s],[u],"'") ¦ CONCATENATE([s],"-",[k]) ¦ CONCAT([k]/4,"{0}") ¦ FIND([u],[s])
FIND("n",[s],3) ¦ SEARCH("A",[s]) ¦ VALUE(LEFT([k]&"5",3)) ¦ IFERROR(LEFT([s],FIND(" ",[s])-1),[s])
TEXT([x],"0.00") ¦ TEXT([k],"000") ¦ TEXT([k]/8,"0%") ¦ TEXT([d],"yyyy-mm")
TEXT([d],"ddd d mmmm yy") ¦ TEXT([d],"dddd, hh:mm:ss") ¦ YEAR([d]) ¦ MONTH([d]) ¦ DAY([d])
HOUR([d]) ¦ MINUTE([d]) ¦ SECOND([d]) ¦ YEAR([d]+1) ¦ MONTH([d]+1) ¦ DAY([d]+1) ¦ [d]+[k]
[d]-DATE(2000,1,1) ¦ [d]>=DATE(2000,2,29) ¦ DATE(2023,[k]*7,[k]*20) ¦ EDATE([d],[k])
EOMONTH([d],[k]) ¦ WEEKDAY([d]) ¦ WEEKDAY([d],2) ¦ WEEKDAY([d],3) ¦ DAYS(INT([d]),DATE(2000,1,1))
DATEDIF([d],DATE(2024,2,28),"Y") ¦ INT([d]) ¦ DATEDIF([d],DATE(2024,2,28),"M")
DATEDIF([d],DATE(2024,2,28),"D") ¦ MAX([d],DATE(2001,1,1)) ¦ INT(4.35*100+[k]) ¦ [x]&"" ¦ [x]^(1/3)
REPLACE([s],[k],1,"-") ¦ REPLACE([s],1,[k],"-") ¦ CEILING([x],[k]) ¦ YEAR([d]-100000)
MONTH([d]-100000) ¦ DAY(INT([d])-100000) ¦ LEFT([u])<"M" ¦ [k]/3&""
"""
# These differ from a spreadsheet by design, or are too new for LibreOffice.
OUR_OWN = """
VALUE([s]) ¦ IF([s],1,2) ¦ [s]=12 ¦ [k]&1=21 ¦ [s]=TRUE ¦ [d]&"" ¦ [d]<"2000-03-01" ¦ [x]^[k]
IF([x]>0,1) ¦ TEXTBEFORE([s]," ") ¦ TEXTAFTER([s],[u]) ¦ COUNTBLANK([x],[s]) ¦ IF([x]>0,[k],"none")
DAY([d]-100000) ¦ "_x000A_"&[s] ¦ MROUND([x],[k]) ¦ FLOOR([x],[k]) ¦ DATE([k]*12,1,31)
FIND("",[u],[k])
"""
AS_IN_EXCEL, OUR_OWN = (
    [formula for line in block.strip().splitlines() for formula in line.split(" ¦ ")]
    for block in (AS_IN_EXCEL, OUR_OWN)
)
FORMULAS = AS_IN_EXCEL + OUR_OWN


def cells(column):
    """Text, or numbers as a spreadsheet holds them; "" for a blank."""
    if not column.is_numeric:
        return [column.text(row) for row in range(len(column))]
    values = column.values / 86400 + 25569 if column.kind == "date" else column.values
    return plain(values.tolist())


def plain(values):
    return ["" if pd.isna(value) else value for value in values]
