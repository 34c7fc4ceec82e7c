/** Header and label keywords in the supported languages. All patterns match the output of `plain`. */

/** Lower case, without accents, and with single spaces between words: `StartTime_UTC` gives `start time utc`. */
export function plain(text: string): string {
  return text
    .replace(/([a-z]{2})([A-Z])/g, "$1 $2")
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replace(/[\s!-/:-@[-`{-~]+/g, " ")
    .trim();
}

export const START =
  /\b(start|begin|anfang|debut|inici|inizio|alku)|\b(from|von|ab|van|fra|fran|desde|od|hb)\b|beginn|开始|起始/;
export const END =
  /\b(end(e|s|ing|time|date|datum|zeit)?|to|until|bis|tot|till?|fine?|hasta|he|eind\w*)\b|ende\b|结束|截止/;
export const UTC = /\b(utc|gmt)\b/;
export const TIME_TITLE = /time|date|datum|zeit|fecha|时间|日期/;
export const TIME =
  /time|date|datum|zeit|stamp|epoch|unix|horodat|fecha|tijd|\b(ts|dt|day|tag|data|start|end)\b|时间|日期|时刻/;
/** Dates of a record's creation or revision, not of its interval. */
export const AUDIT_DATE = /revis|creat|updat|modif|insert|publi|bill|export|download|erstellt|geandert|入库/;

export const YEAR = /^(year|yr|yyyy|jahr|annee|ano|anno|年份?)$/;
export const MONTH = /^(month|mo|mon|monat|mois|mes|mese|月份?)$/;
export const DAY = /^(day|dy|day of month|tag|jour|dia|giorno|日)$/;
export const QUARTER = /^(\w+ )?(interval|quarter)$/;
export const MINUTE = /^(minutes?|min|分钟?)$/;
export const HOUR =
  /^(\w+ )?(hours?|hr|he|stunde|heure|hora|ora|uur|godzina|小?时)( (end\w*|begin\w*|start\w*|of day))?$/;
export const PERIOD = /\b(period[eo]?|intervall?|sp|hh|slot|time|zeit|uhrzeit|viertelstunde)\b|时段|时间|时刻|点号/;

export const TOTAL =
  /total|\bsum|gesamt|\b(max|min|mean|average|avg|peak|mittel|somme|totaal)|合计|总计|小计|平均|最大|最小/;
export const IDENTIFIER =
  /\b((?!grid|hybrid|paid|valid)\w*id|no|nr|number|serial|account|mpan|mprn|nmi|ean|prm|cups|pod|customer|channel|obis)\b|^meter$|nummer|hlpunkt|编号|户号|表号|序号/;
/** Numeric columns that are never the series. */
export const METADATA =
  /\b(duration|length|status|quality|flag|code|version|year|month|week|weekday|dst)\b|qualitat|dauer|状态/;
export const MULTIPLIER = /multiplier|wandlerfaktor|meter constant|\bct (ratio|factor)|倍率/;
export const DURATION = /duration|duree|dauer|interval (length|min)|^(pas|interval|resolution)$/;
export const QUALITY = /status|qualit|estimat|\bflag|nature|metodo/;
export const ESTIMATE = /^(e|s)$|estim|subst|ersatz|geschat|interpol/;

export const IMPORT =
  /consum|conso\b|usage|import|deliver|\bload\b|demand|verbrauch|bezug|afname|verbruik|forbruk|soutir|prelev|\b1 (8|29|5) \d|正向|用电|负荷/;
export const NOT_IMPORT =
  /export|generat|surplus|receiv|produc|solar|\bpv\b|\bwind\b|feed ?in|inje[ck]t|einspeis|erzeug|teruglever|immess|\b2 (8|29|5) \d|反向|发电|\b(gas|water)\b/;
/** What a weather file holds beside the temperature. */
export const OTHER_WEATHER =
  /humid|feucht|\bwind|pressure|luftdruck|radia|strahlung|precip|niederschlag|\brain|cloud|湿度|风[速向]|气压|辐[照射]|降水/;
export const NET = /\b(net|netto|saldo)\b/;
export const REACTIVE = /reactiv|blind|\b[km]?varh?\b|\bk varh?\b|无功/;
export const REGISTER =
  /cumul|kumul|regist|hlerstand|meterstand|\bindex\b|meter read|odometer|counter|lifetime|today|heute|当日|\b[12] 8 \d|示数|示值|表码|底码|表底|读数|累计/;
export const UNIT = /\b(units?|uom|einheit|unite|unidad|eenheid)\b|enhed|单位/;
