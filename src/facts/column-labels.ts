import { z } from "zod";

/** What the author of an ad-hoc statement says of its columns. Saved queries store it. */
export const columnLabels = z
  .array(
    z.strictObject({
      name: z.string().max(200),
      label: z.string().trim().min(1).max(60).optional(),
      format: z.enum(["currency", "percent", "duration"]).optional(),
      currency: z
        .string()
        .regex(/^[A-Za-z]{3}$/, "must be an ISO 4217 code, such as USD")
        .optional(),
    }),
  )
  .max(50)
  .optional()
  .describe(
    "How readers see the columns. A percent is a fraction, a duration is seconds, and money is in whole units.",
  );

export type ColumnLabels = z.infer<typeof columnLabels>;
