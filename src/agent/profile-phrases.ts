import type { Translations } from "../facts/phrases.ts";

/** What a profile finds. Each finding follows the name of its column, and `scope` is one of `rows`. */
export interface ProfilePhrases {
  rows(count: string, isOne: boolean, isSample: boolean): string;
  mostlyNull(nulls: string, scope: string): string;
  constant(scope: string): string;
  few(values: string, scope: string): string;
  shaped(like: "email" | "phone", count: string, scope: string): string;
  readonly personalName: string;
  unindexed(table: string, areSeveral: boolean): string;
}

const en: ProfilePhrases = {
  rows: (count, isOne, isSample) => `${isSample ? "the first " : ""}${count} ${isOne ? "row" : "rows"}`,
  mostlyNull: (nulls, scope) => `is mostly null: in ${nulls} of ${scope}`,
  constant: (scope) => `is constant: one value in ${scope}`,
  few: (values, scope) => `has low cardinality: ${values} values in ${scope}`,
  shaped: (like, count, scope) =>
    `looks personal: shaped like ${like === "email" ? "an e-mail address" : "a phone number"} in ${count} of ${scope}`,
  personalName: "looks personal, going by its name",
  unindexed: (table, areSeveral) => `${areSeveral ? "are" : "is"} a foreign key to ${table} without an index`,
};

export const PROFILE_PHRASES: Translations<ProfilePhrases> = {
  en,
  de: {
    rows: (count, isOne, isSample) => `${isSample ? "den ersten " : ""}${count} ${isOne ? "Zeile" : "Zeilen"}`,
    mostlyNull: (nulls, scope) => `ist meist NULL: in ${nulls} von ${scope}`,
    constant: (scope) => `ist konstant: ein Wert in ${scope}`,
    few: (values, scope) => `hat eine geringe Kardinalität: ${values} Werte in ${scope}`,
    shaped: (like, count, scope) =>
      `wirkt personenbezogen: die Form einer ${like === "email" ? "E-Mail-Adresse" : "Telefonnummer"} in ${count} von ${scope}`,
    personalName: "wirkt dem Namen nach personenbezogen",
    unindexed: (table, areSeveral) => `${areSeveral ? "sind" : "ist"} ein Fremdschlüssel auf ${table} ohne Index`,
  },
  fr: {
    rows: (count, isOne, isSample) =>
      isSample ? `les ${count} premières lignes` : `${count} ligne${isOne ? "" : "s"}`,
    mostlyNull: (nulls, scope) => `est surtout NULL : ${nulls} sur ${scope}`,
    constant: (scope) => `ne varie pas : une seule valeur sur ${scope}`,
    few: (values, scope) => `a une faible cardinalité : ${values} valeurs sur ${scope}`,
    shaped: (like, count, scope) =>
      `semble contenir des données personnelles : la forme ${like === "email" ? "d’une adresse e-mail" : "d’un numéro de téléphone"}, ${count} fois sur ${scope}`,
    personalName: "semble contenir des données personnelles, d’après son nom",
    unindexed: (table, areSeveral) => `${areSeveral ? "forment" : "est"} une clé étrangère vers ${table} sans index`,
  },
  es: {
    rows: (count, isOne, isSample) => `${isSample ? "las primeras " : ""}${count} fila${isOne ? "" : "s"}`,
    mostlyNull: (nulls, scope) => `es NULL en su mayoría: en ${nulls} de ${scope}`,
    constant: (scope) => `es constante: un solo valor en ${scope}`,
    few: (values, scope) => `tiene baja cardinalidad: ${values} valores en ${scope}`,
    shaped: (like, count, scope) =>
      `parece un dato personal: con forma de ${like === "email" ? "correo electrónico" : "número de teléfono"} en ${count} de ${scope}`,
    personalName: "parece un dato personal, por su nombre",
    unindexed: (table, areSeveral) => `${areSeveral ? "son" : "es"} una clave foránea a ${table} sin índice`,
  },
  pt: {
    rows: (count, isOne, isSample) => `${count} linha${isOne ? "" : "s"}${isSample ? " (as primeiras)" : ""}`,
    mostlyNull: (nulls, scope) => `é NULL na maioria: em ${nulls} de ${scope}`,
    constant: (scope) => `é constante: um só valor em ${scope}`,
    few: (values, scope) => `tem baixa cardinalidade: ${values} valores em ${scope}`,
    shaped: (like, count, scope) =>
      `parece um dado pessoal: com formato de ${like === "email" ? "e-mail" : "número de telefone"} em ${count} de ${scope}`,
    personalName: "parece um dado pessoal, pelo nome",
    unindexed: (table, areSeveral) => `${areSeveral ? "são" : "é"} uma chave estrangeira para ${table} sem índice`,
  },
  // These are a database's own terms, which have no signs.
  symbols: en,
};
