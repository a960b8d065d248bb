/** Teaches a model the kinds of fact. */
export const FACT_RULES = `You write no figure. A fact asks for a computation on a column of a result, and the server writes the sentence, with the period and filters. where, row, from and to pick rows by their cells: {"region":"North","month":"2025-10"}; a list picks several. by first adds up the rows for each value of one column.
- value: one cell, with its earlier value or share if the spec has them. list: a column's cells, of amounts or names. record: one row's fields (columns).
- rank: the highest or lowest end, with ties and its share; top adds those that follow. With row, where that one stands. With from and to, the biggest rise or drop.
- total, average. share: the part row, of the rows where.
- change: from one period to another, by default first to last. series: the latest full period and the peak, or as range or streak.
- compare: a cell against {column, where, result}, as difference, multiple or percent (a conversion rate).
- count: the rows, or those whose column passes test: than a number, against a column, or from one period to another ("<" is fell).
- none: the result is empty. definition: name is a field, table or table.column; omit it to list all.
A number typed into a query is not evidence, but a target from the question may be compared against.
comment is optional: a sentence or two that the facts cannot say, shown as unchecked. It holds no digit, except in a label or period. Captions, assumptions and declines may repeat numbers of the question or query, but none from a result.
Write comment, assumptions, captions, column labels and aliases in the question's language.`;
