const OVERFLOWS = ["read", "group_by", "sort", "result", "timeout", "set", "join", "transfer", "distinct"];

/** Sent with every statement, whatever the user's profile says. */
export const PINNED_SETTINGS: Readonly<Record<string, string>> = {
  // An unmatched join, a total of no rows and a rolled-up key would otherwise be 0 or ''.
  join_use_nulls: "1",
  aggregate_functions_null_for_empty: "1",
  group_by_use_nulls: "1",
  cast_keep_nullable: "1",
  // Rows that a ReplacingMergeTree has not merged yet would be counted twice.
  final: "1",
  // A day before 1970 would wrap round.
  enable_extended_results_for_datetime_functions: "1",
  // Such a subquery silently loses the rows in which a column that it names is null.
  allow_experimental_correlated_subqueries: "0",
  union_default_mode: "DISTINCT",
  intersect_default_mode: "DISTINCT",
  except_default_mode: "DISTINCT",
  use_variant_as_common_type: "0",

  // A profile could make any of these give a part of the answer, an estimate or an old answer, with no error.
  ...Object.fromEntries(OVERFLOWS.map((kind) => [`${kind}_overflow_mode`, "throw"])),
  read_overflow_mode_leaf: "throw",
  timeout_overflow_mode_leaf: "throw",
  limit: "0",
  offset: "0",
  skip_unavailable_shards: "0",
  use_query_cache: "0",
  count_distinct_implementation: "uniqExact",
  join_default_strictness: "ALL",
  transform_null_in: "0",
  empty_result_for_aggregation_by_empty_set: "0",
  decimal_check_overflow: "1",
  prefer_column_name_to_alias: "0",
  enable_analyzer: "1",

  // JavaScript would round a bare number, and an infinity would be null.
  output_format_json_quote_64bit_integers: "1",
  output_format_json_quote_decimals: "1",
  output_format_json_quote_denormals: "1",
  output_format_decimal_trailing_zeros: "1",
  date_time_output_format: "iso",
  // A late error would be written as one more row.
  http_write_exception_in_output_format: "0",
  cancel_http_readonly_queries_on_client_close: "1",
};
