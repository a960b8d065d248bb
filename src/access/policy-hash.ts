/** In a hash of policies, what follows this stands for the source's `exclude` list. */
export const EXCLUSIONS_MARK = "!";

/** Whether a hash stands for any policy, and not only for exclusions. */
export const holdsPolicies = (hash: string): boolean => hash.split(EXCLUSIONS_MARK)[0] !== "";
