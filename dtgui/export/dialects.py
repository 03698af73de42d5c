"""What differs between SQL engines. sqlglot does the rest of the translating."""

import re
from dataclasses import dataclass
from functools import cache

from dtgui.feedback import UserError

BELOW_INFINITY = "{0} <= CAST('inf' AS %s)"
PADDING = "' \t\u00a0'"  # A space, a tab and a no-break space, as the characters themselves.
TRIMMED = f"TRIM(CAST({{0}} AS TEXT), {PADDING})"


@dataclass(frozen=True)
class Dialect:
    """The templates are in the engine's own words, over a column {0}."""

    title: str
    name: str = "postgres"  # as sqlglot knows it
    translated: bool = False  # whether the operators' own spellings will not do
    double: str = "DOUBLE"
    is_number: str = "{0} IS NOT NULL"  # false for NaN, and for the text that SQLite lets in
    label: str = TRIMMED  # compared case by case, whatever its collation
    iso_date: str = "CAST({0} AS TEXT)"
    timestamp: str = ""  # the type in which to compare dates; none compares their ISO text
    seconds: str = ""  # whole ones since 30 December 1899; none works them out from the ISO text
    knows_letters: bool = True  # whether LOWER and UPPER go beyond A to Z
    nests_little: bool = False

    def identifier(self, name: str) -> str:
        from sqlglot import exp

        return exp.to_identifier(name, quoted=True).sql(self.name)

    def column(self, name: str) -> str:
        """Qualified, or SQLite would take a column that is missing for a piece of text."""
        return "t." + self.identifier(name)

    def string(self, text: str) -> str:
        from sqlglot import exp

        literal = exp.Literal.string(text).sql(self.name, copy=False)
        return "N" + literal if self.name == "tsql" else literal

    def number(self, value: float) -> str:
        """Never an integer, which would divide wrongly, nor a long decimal, which might move."""
        text = repr(float(value) + 0.0)
        return text if "e" in text or len(text) < 12 else text + "e0"


EPOCH = "FLOOR(EXTRACT(EPOCH FROM CAST({0} AS TIMESTAMP))) + 2209161600"
ISO_TEXT = "REPLACE(NULLIF(CAST({0} AS TEXT), ''), 'T', ' ')"
COMMON = Dialect(
    "SQLite, DuckDB and PostgreSQL",
    double="FLOAT8",
    is_number="({0} <= CAST(1.7976931348623157e308 AS FLOAT8) "
    "OR LOWER(CAST({0} AS TEXT)) IN ('inf', 'infinity'))",
    iso_date=ISO_TEXT,
    knows_letters=False,
    nests_little=True,
)
DIALECTS = {
    "sqlite": Dialect(
        "SQLite",
        "sqlite",
        False,
        "REAL",
        "{0} <= CAST(9e999 AS REAL)",
        iso_date=ISO_TEXT,
        knows_letters=False,
        nests_little=True,
        seconds="STRFTIME('%s', {0}) + 2209161600",
    ),
    "duckdb": Dialect(
        "DuckDB",
        "duckdb",
        is_number=BELOW_INFINITY % "DOUBLE",
        label=f'({TRIMMED} COLLATE "binary")',
        timestamp="TIMESTAMP",
        seconds=EPOCH,
    ),
    "postgres": Dialect(
        "PostgreSQL",
        double="FLOAT8",
        is_number=BELOW_INFINITY % "FLOAT8",
        label=f'({TRIMMED} COLLATE "default")',
        iso_date="TO_CHAR(CAST({0} AS TIMESTAMP), 'YYYY-MM-DD HH24:MI:SS')",
        timestamp="TIMESTAMP",
        seconds=EPOCH,
    ),
    "spark": Dialect(
        "Spark SQL",
        "spark",
        True,
        is_number=BELOW_INFINITY % "DOUBLE",
        label=f"BTRIM(CAST({{0}} AS STRING), {PADDING})",
        iso_date="CAST({0} AS STRING)",
        timestamp="TIMESTAMP",
        seconds="DATEDIFF({0}, DATE '1899-12-30') * 86400e0 "
        "+ HOUR({0}) * 3600 + MINUTE({0}) * 60 + SECOND({0})",
    ),
    "bigquery": Dialect(
        "BigQuery",
        "bigquery",
        True,
        "FLOAT64",
        BELOW_INFINITY % "FLOAT64",
        "COLLATE(TRIM(CAST({0} AS STRING)), '')",
        "CAST({0} AS STRING)",
        "DATETIME",
        seconds="DATETIME_DIFF(CAST({0} AS DATETIME), DATETIME '1899-12-30', SECOND)",
    ),
    "snowflake": Dialect(
        "Snowflake",
        "snowflake",
        True,
        is_number=BELOW_INFINITY % "DOUBLE",
        label=f"TRIM(COLLATE(CAST({{0}} AS VARCHAR), ''), {PADDING})",
        iso_date="TO_CHAR(CAST({0} AS TIMESTAMP_NTZ), 'YYYY-MM-DD HH24:MI:SS')",
        timestamp="TIMESTAMP_NTZ",
        seconds="DATEDIFF(SECOND, '1899-12-30', CAST({0} AS TIMESTAMP_NTZ))",
    ),
    "sqlserver": Dialect(
        "SQL Server",
        "tsql",
        True,
        "FLOAT",
        label=f"TRIM(N{PADDING} FROM CAST({{0}} AS NVARCHAR(MAX)) COLLATE Latin1_General_100_BIN2)",
        iso_date="CONVERT(VARCHAR(27), CAST({0} AS DATETIME2), 121)",
        timestamp="DATETIME2",
        nests_little=True,
        seconds="DATEDIFF_BIG(SECOND, '18991230', {0})",
    ),
    "mysql": Dialect(
        "MySQL",
        "mysql",
        True,
        label="REGEXP_REPLACE(CONVERT({0} USING utf8mb4) COLLATE utf8mb4_0900_bin, "
        f"'^[{PADDING[1:-1]}]+|[{PADDING[1:-1]}]+$', '')",
        iso_date="CAST({0} AS CHAR)",
        timestamp="DATETIME(6)",
        seconds="TIMESTAMPDIFF(SECOND, '1899-12-30', {0})",
    ),
}


def dialect_named(name: str | None) -> Dialect:
    """By its key, its title or sqlglot's name for it, in any case."""
    if not name:
        return COMMON
    for key, dialect in DIALECTS.items():
        if _squeezed(name) in map(_squeezed, (key, dialect.title, dialect.name)):
            return dialect
    raise UserError(f"There is no SQL dialect named “{name}”; choose from {', '.join(DIALECTS)}.")


def _squeezed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


@cache
def translated(template: str, dialect: Dialect) -> str:
    """An operator's template for this engine. Whole queries would nest too deeply for sqlglot."""
    if not dialect.translated:
        return template
    from sqlglot import exp, parse_one

    def slot(node: exp.Expr) -> exp.Expr:
        return exp.Var(this=f"{{{node.name[1:]}}}") if isinstance(node, exp.Column) else node

    tree = parse_one(template.format("p0", "p1", "p2"), read="postgres")
    return f"({tree.transform(slot).unnest().sql(dialect.name)})"
