tables:
  customers:
    key: [id]
    dimensions:
      Customer: { sql: name }
      Country: { sql: country, values: true }
      Phone: { sql: phone }
    measures:
      Customers: { agg: count }
  orders:
    key: [id]
    time: Order Date
    dimensions:
      Order Date: { sql: placed_on, type: date }
    measures:
      Orders: { agg: count }
      Revenue: { agg: sum, sql: total, format: currency, currency: USD, synonyms: [sales] }
  refunds:
    key: [id]
    time: Refund Date
    dimensions:
      Refund Date: { sql: day, type: date }
      Reason: { sql: reason, values: true }
    measures:
      Refunds: { agg: count }
      Refunded: { agg: sum, sql: amount, format: currency, currency: USD }
joins:
  - { from: orders.customer_id, to: customers.id }
policies:
  - { filter: Country, by: country }
  - { mask: Phone, unless: [support] }
