/** The shop's semantic model. It is written beside the database, where people can read it as an example. */
export const SHOP_MODEL = `# The semantic model of Footnote's sample shop. All of its data is made up.
# Footnote writes this file again whenever it differs, so copy it before you edit it.

tables:
  # Orders, refunds, complaints and customers each join to this calendar by their own date.
  # That lets one chart show revenue beside refunds, each in the month in which it happened.
  calendar:
    key: [day]
    dimensions:
      Date:
        sql: day
        type: date
        description: The day on which an order was placed, a refund paid, a complaint received or a customer joined.

  orders:
    description: One row for each order placed.
    key: [id]
    time: Date
    dimensions:
      Order Date: { sql: ordered_on, type: date }
    measures:
      Orders: { agg: count, synonyms: [purchases, order count] }
      Customers:
        agg: count_distinct
        sql: customer_id
        synonyms: [buyers, active customers]
        description: Customers who placed at least one order.
      Average Order Value:
        formula: "[Revenue] / [Orders]"
        currency: USD
        synonyms: [AOV, average order size, average basket]
      Average Delivery Days:
        agg: avg
        sql: delivery_days
        synonyms: [delivery time, average delivery time, delivery days]
        description: Days from order to doorstep. Orders still on their way are left out.

  order_lines:
    description: One row for each product in an order.
    key: [id]
    measures:
      # Amounts are stored in whole cents, so sums are exact. \`scale\` turns them into dollars.
      Revenue:
        agg: sum
        sql: quantity * unit_price_cents - discount_cents
        scale: 0.01
        currency: USD
        synonyms: [sales, turnover, money, to sell, to make]
        description: What customers paid, after discounts and before refunds.
      Net Revenue:
        formula: "coalesce([Revenue], 0) - coalesce([Refunded Amount], 0)"
        currency: USD
        synonyms: [net sales]
        description: Revenue less the refunds paid in the same period.
      Units Sold: { agg: sum, sql: quantity, synonyms: [units, quantity, items sold] }
      Discounts: { agg: sum, sql: discount_cents, scale: 0.01, currency: USD }
      Cost of Goods: { agg: sum, sql: cost_cents, scale: 0.01, currency: USD, synonyms: [COGS] }
      Gross Profit: { formula: "[Revenue] - [Cost of Goods]", currency: USD, synonyms: [profit] }
      Gross Margin: { formula: "[Gross Profit] / [Revenue]", format: percent, synonyms: [margin] }

  refunds:
    description: One row for each order line that was paid back.
    key: [id]
    time: Date
    dimensions:
      Refund Reason: { sql: reason, values: true, synonyms: [reason, return reason] }
    measures:
      Refunds: { agg: count, synonyms: [returns], description: The number of refunds paid. }
      Refunded Amount:
        agg: sum
        sql: amount_cents
        scale: 0.01
        currency: USD
        synonyms: [refund amount, refund value, amount refunded, to refund]
      Refund Rate:
        formula: "coalesce([Refunded Amount], 0) / [Revenue]"
        format: percent
        synonyms: [return rate]
        description: The amount refunded in a period, as a share of that period's revenue.

  complaints:
    description: One row for each complaint about an order.
    key: [id]
    time: Date
    dimensions:
      Complaint Reason: { sql: reason, values: true, synonyms: [reason, topic, complaint type] }
    measures:
      Complaints: { agg: count }
      Complaint Rate:
        formula: "[Complaints] / [Orders]"
        format: percent
        description: The complaints received in a period, as a share of that period's orders.

  customers:
    key: [id]
    time: Date
    dimensions:
      # Without \`values: true\`, Footnote never lists these on its own. Leave it off whatever names a person.
      Customer: { sql: name, synonyms: [account] }
      # Tells apart two customers with one name.
      Customer ID: { sql: id, type: number, hidden: true }
      Segment: { sql: segment, values: true, synonyms: [customer segment, customer type] }
    measures:
      New Customers:
        agg: count
        synonyms: [signups]
        description: Customers, counted on the day of their first order.

  regions:
    key: [id]
    dimensions:
      Region: { sql: name, values: true, synonyms: [area], description: Where the customer lives. }

  products:
    key: [id]
    dimensions:
      Product: { sql: name, values: true }
    measures:
      Products: { agg: count, description: Products in the range. }

  categories:
    key: [id]
    dimensions:
      Category: { sql: name, values: true, synonyms: [product category, department] }

  channels:
    key: [id]
    dimensions:
      Channel: { sql: name, values: true, synonyms: [sales channel], description: Where the order was placed. }

# Each join goes from many rows to one. Where there are several routes, Footnote takes the shortest.
joins:
  - { from: orders.ordered_on, to: calendar.day }
  - { from: orders.customer_id, to: customers.id }
  - { from: orders.channel_id, to: channels.id }
  - { from: order_lines.order_id, to: orders.id }
  - { from: order_lines.product_id, to: products.id }
  - { from: refunds.refunded_on, to: calendar.day }
  - { from: refunds.order_line_id, to: order_lines.id }
  - { from: complaints.received_on, to: calendar.day }
  - { from: complaints.order_id, to: orders.id }
  - { from: customers.joined_on, to: calendar.day }
  - { from: customers.region_id, to: regions.id }
  - { from: products.category_id, to: categories.id }

# To show people only their own regions, give their groups \`values: { region: [West] }\` in footnote.yml, and add:
# policies:
#   - { filter: Region, by: region }
`;
