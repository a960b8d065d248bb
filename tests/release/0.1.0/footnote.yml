timezone: UTC
weekStart: monday
plainQuestions: true
retentionDays: 30
allow: { guests: false, external: false }
oversight: { channel: C0DATA }
budget: { runUsd: 2, userDailyUsd: 50, waitingQuestions: 20 }
worker: { concurrency: 20, leaseSeconds: 15 }
groups:
  admins: { admin: true, members: [U0ADMIN] }
  emea:
    members: [asker@example.com]
    values: { country: [Germany, France] }
sources:
  shop:
    url: ${SHOP_URL}
    description: Orders and refunds
    semantic: shop.model.yml
    channels: [C0SALES, C0BOARD, C0BOTH]
    note: Amounts are in US dollars.
  raw:
    url: ${SHOP_URL}
    description: The same tables, with no model
    channels: [C0GENERAL, C0BOTH]
    statementSeconds: 10
  closed:
    url: ${SHOP_URL}
    channels: [C0CLOSED]
    private: true
    approvers: admins
