"""What the name of a block or a layer says that its strokes are, in the languages that plans commonly come in."""

import re
import unicodedata
from functools import lru_cache

# A star stands for any letters. Chinese, Japanese and Korean put no space between words, so theirs match anywhere.
# A model's inputs are in this order: words may be added, but not topics.
_WORDS = {
    "door": "door* dr porta portas porte portes puerta* pta *tuer* *tur turen *turen deur* kapi* drzwi dvere ajto "
    "dorr* ovi ovet usa usi pintu двер* 门 門 扉 ドア 문",
    "window": "window* windw win wind wdw glaz glazing *fenster* fenetre* ventana* janela* finestr* raam ramen "
    "pencere* okno okna ablak* fonster vindu* ikkuna* fereastr* jendela окн* окон* вікн* 窗 窓 창",
    "toilet": "toilet* wc wcs closet_pan commode inodoro* retrete vaso bacia cuvette klozet* klosett "
    "унитаз* 马桶 坐便 蹲便 大便 便器 변기",
    "urinal": "urinal* urinoir* urinario* mictorio* orinatoio pissoir* pisuar* pisuvar* mingitorio* писсуар* 小便",
    "bidet": "bidet* bide биде 净身",
    "sink": "sink* *basin* lav lavatory lavatorio* lavabo* lavandino lavello lavamanos lavaplatos fregadero* pia "
    "cuba tanque evier vasque waschtisch* *waschbecken* spule spuele wastafel* eviye umywalka zlew* "
    "мойк* раковин* умывальн* 洗手 手盆 洗脸 面盆 台盆 水槽 洗面 세면",
    "bathtub": "bathtub* tub tubs banera banheira tina vasca baignoire *wanne ligbad kuvet wanna ванна 浴缸 浴槽 욕조",
    "shower": "shower* shwr ducha* chuv chuveiro* doccia douche dusch* dus prysznic душ душев* 淋浴 シャワー 샤워",
    "stove": "stove* range hob cooker cooktop oven estufa fogao fogon fornell* cuisiniere herd kochfeld ocak "
    "kuchenka плита печь 灶 コンロ",
    "fridge": "fridge* refrig* freezer nevera* heladera* frigo* geladeira* kuhlschrank kuehlschrank koelkast "
    "buzdolab* lodowka холодильн* 冰箱 冷蔵 냉장",
    "washer": "washer* washing dryer lavadora* lavarropas lavatrice waschmaschine* wasmachine camasir pralka "
    "стиральн* 洗衣 洗濯 세탁",
    "bed": "bed beds cama camas letto letti lit lits *bett betten yatak* lozko кроват* 床 ベッド 침대",
    "sofa": "sofa* couch* settee loveseat divano divan canape kanepe диван* 沙发 ソファ 소파",
    "chair": "*chair* *stool* seat seats seating silla* sillon* butaca* cadeira* poltrona* sedia sedie chaise* "
    "fauteuil* *stuhl stuhle stuehle sessel stoel* sandalye* koltuk krzeslo стул* кресл* 椅 凳 의자",
    "table": "table tables desk desks mesa mesas escritorio* tavol* scrivania *tisch tische tafel masa stol biurko "
    "стол столы столик 桌 机 テーブル 책상",
    "stairs": "stair* strs steps escalera* escada* escalier* scala gradas *treppe* trap merdiven* schody "
    "лестниц* 楼梯 樓梯 階段 계단",
    "lift": "lift lifts elevator* evtr ascensor* elevador* ascenseur* *aufzug* aufzueg* asansor* winda "
    "лифт* 电梯 電梯 エレベータ",
    "plant": "plant plants planting plnt tree trees shrub* palm* veg vegeta* arbol* arvore* albero alberi arbre* "
    "baum baume pflanze* agac* bitki* дерев* растен* 树 植物 绿化",
    "car": "car cars vehic* veic* auto autos carro* coche* voiture* pkw fahrzeug* araba* автомоб* 汽车 轿车 车辆",
    "wall": "wall walls muro muros muri mur murs pared* parete pareti tabique* alvenaria* *wand *waende wande "
    "muur duvar* scian* column* cols pilar* стен* перегород* 墙 牆 壁 柱 벽",
    "furniture": "furn* mueble* mobil* moveis arred* meuble* mobel* moebel* meubel* tefris* meble мебел* 家具 가구",
    "sanitary": "sanit* *sanitar* san fixt* plumb* plmb pfix сантех* санузел 洁具 卫生 衛生",
    "other": "dim dims dimension* cota* text* txt anno* hatch* patt axis axes grid* eje ejes eixo* elec* elet* "
    "light* title* legend* wardrobe* cabinet* closet cupboard* shelf shelves armario* armadio *schrank tv "
    "*bemass* шкаф* размер* оси 标注 轴 填充 柜",
}
TOPICS = tuple(_WORDS)
_UNSPACED = re.compile(r"[\u1100-\u11ff\u3040-\u9fff]")


def _folded(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i").replace("ł", "l"))
    return "".join(letter for letter in plain if not unicodedata.combining(letter))


def _pattern(words: str) -> re.Pattern[str]:
    options = [
        word if _UNSPACED.search(word) else rf"\b{word}\b".replace("*", r"\w*").replace("_", " ")
        for word in _folded(words).split()
    ]
    return re.compile("|".join(options))


_PATTERNS = [_pattern(words) for words in _WORDS.values()]


@lru_cache(4096)
def topics_of(name: str) -> int:
    """A bit for each of the `TOPICS` that the name speaks of."""
    # A bound external reference puts its own name before those of its blocks and layers.
    own = re.split(r"\$\d+\$|\|", name)[-1]
    words = re.sub(r"[\W\d_]+", " ", _folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", own)))
    return sum(1 << bit for bit, pattern in enumerate(_PATTERNS) if pattern.search(words))
