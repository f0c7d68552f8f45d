"""The statuses that the priest's skills give, by every name in OpenKore's `statusnametable.txt` files."""

from cunning.language.formats.openkore import skills

_TRANSLATED = {
    skills.BLESSING: ("Bênção", "Благословение", "ブレッシング", "天使之赐福(Blessing)", "天使之賜福(Blessing)"),
    skills.INCREASE_AGI: (
        *("Aumentar Agilidade", "Повышение ловкости", "速度増加", "เพิ่ม AGI"),
        *("加速术(Increase agility)", "加速術(Increase agility)"),
    ),
    skills.KYRIE: ("Кирие Элейсон", "キリエエレイソン", "霸邪之阵(Kyrie Eleison)", "霸邪之陣(Kyrie Eleison)"),
    skills.MAGNIFICAT: ("Магнификат", "マグニフィカート", "圣母之颂歌(Magnificat)", "聖母之頌歌(Magnificat)"),
    skills.IMPOSITIO: ("Импозицио Манус", "イムポシティオマヌス", "神威祈福(Impositio Manus)"),
    skills.ANGELUS: ("Ангелус", "エンジェラス", "天使之障壁(Angelus)"),
}

GIVEN_BY = skills.STATUSES | {name: skill for skill, names in _TRANSLATED.items() for name in names}
