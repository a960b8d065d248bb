// What English names usually mean in a database. Every guess that a draft makes starts here.
import { vocabulary } from "./words.ts";

export const SECRET = vocabulary(`
  password passwd pwd pass_hash password_hash pass_phrase secret api_key private_key access_key license_key salt hash
  digest credential otp totp mfa encrypted cvv cvc pin signature cookie session_key recovery_code reset_code
  verification_code security_answer`);

/** As text it is a secret, and as a number a count. */
export const TOKEN = vocabulary("token");

export const PERSONAL = vocabulary(`
  e_mail phone telephone mobile_number fax extension address addr street postal post_code zip zip_code birth birthday
  birth_date dob born ssn social_security national_id tax_id passport license_number iban card_number account_number
  routing_number ip user_agent user_name login contact_name maiden_name middle_name nick_name salary wage latitude
  longitude lat lon lng photo picture avatar`);

/** For names whose words run together, such as `custemail`. */
export const RUN_TOGETHER = {
  secret: /passw|secret|apikey/,
  personal: /(?:email|phone|address|postalcode|zipcode|birthdate)\d*$/,
  identifier: /^(?:[a-z]{2,}[^aeioulr]|[cfmpstu]|\w*(?:user|order|customer))id$/,
};

/** Fair to group by, but never to list unasked. */
export const SENSITIVE = vocabulary(`
  name first last surname gender sex race ethnicity religion nationality marital disability diagnosis condition
  medication allergy orientation courtesy by owner manager author composer assignee contact agent rep person customer
  client user employee patient recipient sender`);

export const FREE_TEXT = vocabulary(`
  description note comment body message content bio summary remark details url uri path homepage website html json`);

export const BOOKKEEPING_COLUMN = vocabulary(`
  updated last_update modified last_edited synced loaded etl row_guid row_version lock_version sort_order`);

export const BOOKKEEPING_TABLE = vocabulary(`
  migration migrations_lock schema_history schema_version alembic_version ar_internal_metadata databasechangelog
  databasechangeloglock django_session django_content_type django_admin_log spatial_ref_sys`);

/** What a copy of a table has in its name, beside the table's own. */
export const COPY_MARK = vocabulary("backup bak bkp bck old copy tmp temp orig original deprecated");

export const TABLE_PREFIX = vocabulary("tbl t dim fct fact stg vw v mv");

export const CUSTOMERS = vocabulary("customer client account user member buyer subscriber patient guest");

/** Those who pay, where the users are their staff. */
export const TENANTS = vocabulary("customer client account organization organisation org company tenant workspace");

export const PEOPLE = vocabulary(`
  customer client user member buyer subscriber patient guest employee staff person contact student teacher doctor
  author actor artist driver player lead candidate salesperson agent owner`);

export const PLACES = vocabulary("country region state province city district county territory continent");

/** Kinds of thing, whose names are no one's private business. */
export const CATEGORIES = vocabulary(`
  category subcategory type kind class status stage state country region province continent territory channel segment
  tier plan level rating method currency source medium reason priority severity brand color colour size department
  platform genre language format product industry make manufacturer shipper carrier warehouse store market`);

/** Tables whose `name` says what kind of thing happened. */
export const HAPPENINGS = vocabulary("event log activity action metric");

export const LINES = vocabulary("line item detail position");
export const SALES = vocabulary("order invoice sale payment booking receipt");
export const NOT_SALES = vocabulary(`
  purchase supplier vendor cart basket quote return refund credit work transfer expense payroll history archive log`);

/** Tables whose plural reads as an amount, so that it cannot name a count of rows. */
export const AMOUNT_TABLES = vocabulary("sale revenue cost expense earning income fee tax profit spend");

export const IDENTIFIER = vocabulary("id uuid guid key code number no num nr ref fk pk sk");
export const ORDINAL = vocabulary(
  "year quarter month week weekday day hour version level rank position sequence seq index",
);
export const FLAG = vocabulary(
  "is has can was flag active enabled discontinued deleted archived verified cancelled paid",
);

export const QUANTITY = vocabulary("quantity units quantity_ordered quantity_sold units_sold order_quantity");
export const UNIT_PRICE = vocabulary("price unit_price price_each price_per_unit item_price sale_price selling_price");
export const GRAND_TOTAL = vocabulary(
  "revenue total amount total_amount grand_total total_price net_amount line_total",
);

export const MONEY = vocabulary(`
  amount total subtotal revenue sales price cost freight shipping tax fee commission profit spend budget balance cents
  payment refund income tip mrr arr rent premium`);

export const ADDITIVE = vocabulary(`
  amount total subtotal revenue sales quantity units count freight tax fee commission profit spend refund income tip
  clicks views visits impressions seats tokens bytes population volume mrr arr heads headcount fte licenses licences`);

/** Bank statements come in every language, and an amount in a file is summed unless it is known not to add up. */
const BALANCE_WORDS = "balance saldo solde kontostand";
export const BALANCES = vocabulary(BALANCE_WORDS);

/** A sum of these means nothing, whatever else the name says. */
export const NOT_ADDITIVE = vocabulary(`
  rate ratio percent percentage per unit_price unit_cost unit_amount each average avg mean median min max minimum maximum
  limit threshold score rating running cumulative ytd ${BALANCE_WORDS}`);

export const DATE_WORDS = vocabulary("date time timestamp datetime at on day ts created");

/** Dates that say something about a row, but not when it happened. */
export const SIDE_DATES = vocabulary(`
  last next due required expected estimated expire expiry expiration expires valid end ended until to deleted cancelled
  canceled closed resolved completed shipped ship delivered delivery return returned refunded approved confirmed
  verified reset locked termination`);

export const MAIN_DATES = vocabulary("date day time timestamp datetime ts occurred placed ordered happened event");
export const CREATION_DATES = vocabulary("created create creation inserted signup signed joined registered opened");

/** Amounts that stand on a date, rather than happen on it. */
export const STOCKS = vocabulary(`
  ${BALANCE_WORDS} on_hand in_stock stock inventory headcount head_count heads fte mrr arr outstanding backlog aum
  followers subscribers population`);

const CHANGE_WORDS = `new added removed change delta diff movement adjustment expansion contraction churn churned lost gained`;
export const CHANGES = vocabulary(CHANGE_WORDS);

/** Amounts that happen in a period, even on a table of stocks. */
export const FLOWS = vocabulary(`${CHANGE_WORDS}
  sold received shipped issued inflow outflow hires hired leavers revenue sales spend paid deposits withdrawals interest
  fee clicks views visits impressions volume`);

export const PLAIN_AMOUNTS = vocabulary("quantity units amount value count total");

export const SNAPSHOTS = vocabulary("snapshot as_of eod eom end_of_day end_of_month month_end");
export const MOVEMENTS = vocabulary(
  "movement transaction change adjustment transfer entry event log ledger receipt trade",
);

/** What a row earns or holds for as long as it is live. */
export const RECURRING = vocabulary("mrr arr recurring monthly annual yearly rent seats licenses licences fte");

/** Tables whose rows are live for a stretch of days. */
export const AGREEMENTS = vocabulary(`
  subscription contract membership lease tenancy license licence policy employment employee staff enrollment enrolment
  assignment entitlement retainer`);
export const STARTS = vocabulary("start started starts begin began begins from since effective activated hire hired");
export const ENDS = vocabulary(`
  end ended ends until to through thru terminated termination churn churned cancel cancellation cancelled canceled left expiry expires expired`);

export const TEST_FLAG = vocabulary(`
  test is_test test_flag test_mode is_test_account is_test_user is_test_customer is_test_order test_account test_user
  is_test_data demo is_demo sandbox is_sandbox is_fake is_dummy`);
export const LIVE_FLAG = vocabulary("live_mode is_live_mode");
export const INTERNAL_FLAG = vocabulary("internal is_internal is_staff is_employee");
export const DELETION = vocabulary(`
  deleted is_deleted deleted_flag deleted_at deleted_on deleted_date deleted_time deleted_ts date_deleted soft_deleted
  soft_deleted_at discarded_at fivetran_deleted`);

/** Too vague to name a field without its table. */
export const VAGUE = vocabulary(`
  name title type kind status state code value amount total date time timestamp day year month number count size length
  active level group class description label price cost quantity source created create_date created_at created_date
  start_date end_date`);

/** Words that people use for each other. One is a synonym only where the model has nothing else of that name. */
export const SAME_THINGS: readonly (readonly string[])[] = [
  ["customer", "client"],
  ["organization", "organisation"],
  ["employee", "staff"],
  ["film", "movie"],
  ["supplier", "vendor"],
  ["shipper", "carrier"],
];
