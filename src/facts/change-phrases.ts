import type { Direction, Translations } from "./phrases.ts";

/** The wording of an explained change. It says where a change happened, and no word of it gives a cause. */
interface ChangePhrases {
  // A `move` is one of these three.
  moved(direction: Direction, by: string, from: string, to: string): string;
  went(from: string, to: string): string;
  stayed(amount: string): string;
  readonly nothing: string;

  whole(subject: string, before: string, after: string, move: string): string;
  readonly opposite: string;
  /** A member stands out by its `size`, by its weight in the `mix`, or as the `exception` that did not move along. */
  first(dimension: string, member: string, how: "size" | "mix" | "exception", move: string): string;
  next(member: string, move: string): string;
  others(move: string): string;
  effects(rate: string, mix: string): string;
  lumpy(dimension: string): string;
  readonly broad: string;
  readonly noGroup: string;

  // Notes.
  standOut(dimension: string, members: string, count: number): string;
  readonly noSmallerGroup: string;
  within(member: string, finding: string): string;
  rival(finding: string): string;
  lump(dimension: string, member: string): string;
  balances(before: string, after: string): string;
  readonly likeForLike: string;
  days(before: string, earlier: number, after: string, later: number): string;
  readonly chance: string;
}

export const CHANGE_PHRASES: Translations<ChangePhrases> = {
  en: {
    moved: (direction, by, from, to) => `${direction === "up" ? "rose" : "fell"} ${by}, from ${from} to ${to}`,
    went: (from, to) => `went from ${from} to ${to}`,
    stayed: (amount) => `stayed at ${amount}`,
    nothing: "nothing",
    whole: (subject, before, after, move) => `Between ${before} and ${after}, ${subject} ${move}`,
    opposite: "It went the other way",
    first: (dimension, member, how, move) =>
      `By ${dimension}, ${member} ${{ size: "stands out: it", mix: "stands out: its weight in the mix changed, and it", exception: "is the exception: it" }[how]} ${move}`,
    next: (member, move) => `${member} ${move}`,
    others: (move) => `All others together ${move}`,
    effects: (rate, mix) =>
      `Of the whole change, the rate effect (within groups) is ${rate}, and the mix effect (between them) is ${mix}`,
    lumpy: (dimension) =>
      `The change is not evenly spread by ${dimension}, but it rests on too few rows to rule out chance`,
    broad: "The change is broad: no group stands out, beyond what its size and chance would explain",
    noGroup: "No group stands out, beyond what its size and chance would explain",
    standOut: (dimension, members, count) => `by ${dimension}, ${members} ${count > 1 ? "stand" : "stands"} out`,
    noSmallerGroup: "no smaller group stands out beyond chance",
    within: (member, finding) => `Within ${member}, ${finding}`,
    rival: (finding) => `Seen ${finding}. These may be the same rows`,
    lump: (dimension, member) => `Most of the change is in ${dimension} ${member}`,
    balances: (before, after) => `The balances are at ${before} and at ${after}`,
    likeForLike: "The period is not over, so the same stretch of each period is compared",
    days: (before, earlier, after, later) =>
      `${before} has ${earlier} ${earlier === 1 ? "day" : "days"}, and ${after} has ${later}`,
    chance: "A difference of this size could be chance alone",
  },
  de: {
    moved: (direction, by, from, to) =>
      `ein ${direction === "up" ? "Anstieg" : "Rückgang"} um ${by}, von ${from} auf ${to}`,
    went: (from, to) => `von ${from} auf ${to}`,
    stayed: (amount) => `unverändert bei ${amount}`,
    nothing: "nichts",
    whole: (subject, before, after, move) => `${subject}, ${after} gegenüber ${before}: ${move}`,
    opposite: "Es ging in die andere Richtung",
    first: (dimension, member, how, move) =>
      `Nach ${dimension} ${{ size: `fällt ${member} auf`, mix: `fällt ${member} durch ein verändertes Gewicht im Mix auf`, exception: `ist ${member} die Ausnahme` }[how]}: ${move}`,
    next: (member, move) => `${member}: ${move}`,
    others: (move) => `Alle übrigen zusammen: ${move}`,
    effects: (rate, mix) =>
      `Von der gesamten Veränderung entfallen ${rate} auf die Werte innerhalb der Gruppen und ${mix} auf den Mix zwischen ihnen`,
    lumpy: (dimension) =>
      `Die Veränderung ist nach ${dimension} ungleich verteilt, beruht aber auf zu wenigen Zeilen, um Zufall auszuschließen`,
    broad: "Die Veränderung ist breit verteilt: Keine Gruppe fällt stärker auf, als Größe und Zufall erwarten lassen",
    noGroup: "Keine Gruppe fällt stärker auf, als Größe und Zufall erwarten lassen",
    standOut: (dimension, members, count) => `${count > 1 ? "fallen" : "fällt"} nach ${dimension} ${members} auf`,
    noSmallerGroup: "fällt keine kleinere Gruppe über den Zufall hinaus auf",
    within: (member, finding) => `Innerhalb von ${member} ${finding}`,
    rival: (finding) => `Außerdem ${finding}. Das können dieselben Zeilen sein`,
    lump: (dimension, member) => `Der größte Teil der Veränderung entfällt auf ${dimension} ${member}`,
    balances: (before, after) => `Die Bestände gelten zum ${before} und zum ${after}`,
    likeForLike: "Der Zeitraum läuft noch, daher wird jeweils derselbe Abschnitt verglichen",
    days: (before, earlier, after, later) => `Anzahl der Tage: ${earlier} (${before}) und ${later} (${after})`,
    chance: "Ein Unterschied dieser Größe kann reiner Zufall sein",
  },
  fr: {
    moved: (direction, by, from, to) => `en ${direction === "up" ? "hausse" : "baisse"} de ${by}, de ${from} à ${to}`,
    went: (from, to) => `de ${from} à ${to}`,
    stayed: (amount) => `sans changement, à ${amount}`,
    nothing: "rien",
    whole: (subject, before, after, move) => `${subject}, ${after} par rapport à ${before} : ${move}`,
    opposite: "C’est l’inverse qui s’est produit",
    first: (dimension, member, how, move) =>
      `Par ${dimension}, ${member} ${{ size: "se distingue", mix: "se distingue, son poids dans l’ensemble ayant changé", exception: "fait exception" }[how]} : ${move}`,
    next: (member, move) => `${member} : ${move}`,
    others: (move) => `Tout le reste : ${move}`,
    effects: (rate, mix) =>
      `Dans la variation totale, l’effet de taux (au sein des groupes) est de ${rate} et l’effet de structure (entre eux) de ${mix}`,
    lumpy: (dimension) =>
      `La variation est inégalement répartie par ${dimension}, mais repose sur trop peu de lignes pour exclure le hasard`,
    broad: "La variation est générale : aucun groupe ne se distingue plus que sa taille et le hasard ne l’expliquent",
    noGroup: "Aucun groupe ne se distingue plus que sa taille et le hasard ne l’expliquent",
    standOut: (dimension, members, count) => `par ${dimension}, ${members} se distingue${count > 1 ? "nt" : ""}`,
    noSmallerGroup: "aucun sous-groupe ne se distingue au-delà du hasard",
    within: (member, finding) => `Au sein de ${member}, ${finding}`,
    rival: (finding) => `Vu ${finding}. Il peut s’agir des mêmes lignes`,
    lump: (dimension, member) => `L’essentiel de la variation se trouve dans ${dimension} ${member}`,
    balances: (before, after) => `Les soldes sont arrêtés au ${before} et au ${after}`,
    likeForLike: "La période n’est pas terminée : la même portion de chaque période est comparée",
    days: (before, earlier, after, later) => `Nombre de jours : ${earlier} (${before}) et ${later} (${after})`,
    chance: "Un écart de cette taille peut être dû au seul hasard",
  },
  es: {
    moved: (direction, by, from, to) => `una ${direction === "up" ? "subida" : "bajada"} de ${by}, de ${from} a ${to}`,
    went: (from, to) => `de ${from} a ${to}`,
    stayed: (amount) => `sin cambios, en ${amount}`,
    nothing: "nada",
    whole: (subject, before, after, move) => `${subject}, ${after} frente a ${before}: ${move}`,
    opposite: "Ocurrió lo contrario",
    first: (dimension, member, how, move) =>
      `Por ${dimension}, ${member} ${{ size: "destaca", mix: "destaca, con un peso distinto en el conjunto", exception: "es la excepción" }[how]}: ${move}`,
    next: (member, move) => `${member}: ${move}`,
    others: (move) => `Todo lo demás: ${move}`,
    effects: (rate, mix) =>
      `Del cambio total, el efecto de tasa (dentro de los grupos) es de ${rate} y el de composición (entre ellos), de ${mix}`,
    lumpy: (dimension) =>
      `El cambio no se reparte por igual por ${dimension}, pero se basa en muy pocas filas para descartar el azar`,
    broad: "El cambio es general: ningún grupo destaca más de lo que explican su tamaño y el azar",
    noGroup: "Ningún grupo destaca más de lo que explican su tamaño y el azar",
    standOut: (dimension, members, count) => `por ${dimension}, destaca${count > 1 ? "n" : ""} ${members}`,
    noSmallerGroup: "ningún grupo menor destaca más allá del azar",
    within: (member, finding) => `Dentro de ${member}, ${finding}`,
    rival: (finding) => `Visto ${finding}. Pueden ser las mismas filas`,
    lump: (dimension, member) => `La mayor parte del cambio está en ${dimension} ${member}`,
    balances: (before, after) => `Los saldos son al ${before} y al ${after}`,
    likeForLike: "El periodo no ha terminado, así que se compara el mismo tramo de cada uno",
    days: (before, earlier, after, later) => `Número de días: ${earlier} (${before}) y ${later} (${after})`,
    chance: "Una diferencia de este tamaño puede deberse solo al azar",
  },
  pt: {
    moved: (direction, by, from, to) => `uma ${direction === "up" ? "alta" : "queda"} de ${by}, de ${from} para ${to}`,
    went: (from, to) => `de ${from} para ${to}`,
    stayed: (amount) => `sem alteração, em ${amount}`,
    nothing: "nada",
    whole: (subject, before, after, move) => `${subject}, ${after} em relação a ${before}: ${move}`,
    opposite: "Aconteceu o contrário",
    first: (dimension, member, how, move) =>
      `Por ${dimension}, ${member} ${{ size: "se destaca", mix: "se destaca, com um peso diferente no conjunto", exception: "é a exceção" }[how]}: ${move}`,
    next: (member, move) => `${member}: ${move}`,
    others: (move) => `Todo o restante: ${move}`,
    effects: (rate, mix) =>
      `Da variação total, o efeito de taxa (dentro dos grupos) é de ${rate} e o de composição (entre eles), de ${mix}`,
    lumpy: (dimension) =>
      `A variação não se distribui por igual por ${dimension}, mas se baseia em poucas linhas para descartar o acaso`,
    broad: "A variação é geral: nenhum grupo se destaca além do que o seu tamanho e o acaso explicam",
    noGroup: "Nenhum grupo se destaca além do que o seu tamanho e o acaso explicam",
    standOut: (dimension, members, count) => `por ${dimension}, ${members} se destaca${count > 1 ? "m" : ""}`,
    noSmallerGroup: "nenhum grupo menor se destaca além do acaso",
    within: (member, finding) => `Dentro de ${member}, ${finding}`,
    rival: (finding) => `Visto ${finding}. Podem ser as mesmas linhas`,
    lump: (dimension, member) => `A maior parte da variação está em ${dimension} ${member}`,
    balances: (before, after) => `Os saldos são de ${before} e de ${after}`,
    likeForLike: "O período não terminou, por isso se compara o mesmo trecho de cada um",
    days: (before, earlier, after, later) => `Número de dias: ${earlier} (${before}) e ${later} (${after})`,
    chance: "Uma diferença deste tamanho pode ser apenas acaso",
  },
  symbols: {
    moved: (direction, by, from, to) => `${from} → ${to} ${direction === "up" ? "▲" : "▼"} ${by}`,
    went: (from, to) => `${from} → ${to}`,
    stayed: (amount) => `${amount} → ${amount}`,
    nothing: "∅",
    whole: (subject, before, after, move) => `${subject} (${before} → ${after}): ${move}`,
    opposite: "⚠",
    first: (dimension, member, _, move) => `${dimension} = ${member}: ${move}`,
    next: (member, move) => `· ${member}: ${move}`,
    others: (move) => `· Σ …: ${move}`,
    effects: (rate, mix) => `· Δ rate: ${rate} · Δ mix: ${mix}`,
    // A caution that no sign can give is better given in English than not at all.
    lumpy: (dimension) => `${CHANGE_PHRASES.en.lumpy(dimension)}.`,
    broad: "No group stands out.",
    noGroup: "No group stands out.",
    standOut: (dimension, members) => `${dimension} = ${members}`,
    noSmallerGroup: "no smaller group stands out.",
    within: (member, finding) => `${member} · ${finding}`,
    rival: (finding) => `${finding}. These may be the same rows.`,
    lump: (dimension, member) => `${dimension} = ${member}: > ½ Δ`,
    balances: (before, after) => `${before} → ${after}`,
    likeForLike: "The same stretch of each period is compared.",
    days: (before, earlier, after, later) => `${before}: ${earlier} d · ${after}: ${later} d`,
    chance: "This could be chance alone.",
  },
};
