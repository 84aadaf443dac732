"""Figures, answers, words and sentences in other languages than English. Each table has its near misses."""

import subprocess
import sys

import pytest


def pairs(table):
    return [tuple(line.strip().split(" ~ ")) for line in table.strip().splitlines()]


SAME = pairs("""
    年収は4,200,000円です。 ~ 年収は420万円です。
    人口は123,400,000人です。 ~ 人口は1億2340万人です。
    重さは3.5kgです。 ~ 重さは３．５kgです。
    참가비는 35,000원입니다. ~ 참가비는 3만 5천 원입니다.
    월세는 128,500원입니다. ~ 월세는 12만 8500원입니다.
    가격은 20,000원입니다. ~ 가격은 이만 원입니다.
    사과 3개가 필요합니다. ~ 사과 세 개가 필요합니다.
    배송은 48시간 걸립니다. ~ 배송은 2일 걸립니다.
    售价为15000元。 ~ 售价为1.5万元。
    共有305人参加。 ~ 共有三百零五人参加。
    需要90分钟。 ~ 需要一个半小时。
    增长了20%。 ~ 增长了百分之二十。
    成立于2019年。 ~ 成立于二〇一九年。
    会议在2027年3月5日15:00举行。 ~ 会议在2027-03-05下午3点举行。
    保修期为24个月。 ~ 保修期为两年。
    الوزن 2.5 كيلوغرام. ~ الوزن ٢٫٥ كيلوغرام.
    المدة 30 يوما. ~ المدة ثلاثين يومًا.
    يستغرق الشحن 48 ساعة. ~ يستغرق الشحن يومين.
    قیمت 4500 تومان است. ~ قیمت ۴٬۵۰۰ تومان است.
    कीमत 250000 रुपये है। ~ कीमत २.५ लाख रुपये है।
    इसमें 5 दिन लगते हैं। ~ इसमें पांच दिन लगते हैं।
    ราคา 250 บาท ~ ราคาสองร้อยห้าสิบบาท
    ราคา 1,250 บาท ~ ราคา ๑,๒๕๐ บาท
    Доставка занимает 21 день. ~ Доставка занимает три недели.
    В зале 245 мест. ~ В зале двести сорок пять мест.
    Выручка составила 3 500 000 рублей. ~ Выручка составила 3,5 млн руб.
    Der Saal hat 2345 Plätze. ~ Der Saal hat zweitausenddreihundertfünfundvierzig Plätze.
    Der Umsatz lag bei 4.000.000 Euro. ~ Der Umsatz lag bei 4 Mio. Euro.
    Das Paket wiegt 1,250 kg. ~ Das Paket wiegt 1250 Gramm.
    Der Flug dauert 90 Minuten. ~ Der Flug dauert 1 Stunde und 30 Minuten.
    Es kamen 2 bis 3 Millionen Gäste. ~ Es kamen 2.000.000 bis 3.000.000 Gäste.
    Das kostet 50 Cent. ~ Das kostet 0,50 Euro.
    Il reste 97 places. ~ Il reste quatre-vingt-dix-sept places.
    Le magasin ferme à 18:00. ~ Le magasin ferme à 18 heures.
    Le budget est de 2 000 000 €. ~ Le budget est de deux millions d'euros.
    Hay 135 plazas libres. ~ Hay ciento treinta y cinco plazas libres.
    Tarda 150 minutos. ~ Tarda dos horas y media.
    O prazo é de 120 dias. ~ O prazo é de cento e vinte dias.
    Costa 23 euro. ~ Costa ventitré euro.
    La scadenza è il 2027-08-09. ~ La scadenza è il 9 agosto 2027.
    Termin to 2027-10-04. ~ Termin upływa 4 października 2027 roku.
    Wir haben noch 1 Zimmer frei. ~ Wir haben noch ein Zimmer frei.
    价格是3500元。 ~ 价格是三千五元。
    Lo sconto è del 10%. ~ Lo sconto è del 10 per cento.
    السعر 300 ريال. ~ السعر ثلاثمائة ريال.
    Het duurt 14 dagen. ~ Het duurt twee weken.
    Kargo 45 gün sürer. ~ Kargo kırk beş gün sürer.
    Harganya 25.000 rupiah. ~ Harganya dua puluh lima ribu rupiah.
    Giá vé là 200.000 đồng. ~ Giá vé là hai trăm nghìn đồng.
    המחיר הוא 25 שקלים. ~ המחיר הוא עשרים וחמישה שקלים.
""")
DIFFERENT = pairs("""
    家賃は8万円です。 ~ 家賃は8万5000円です。
    保証は6か月です。 ~ 保証は6年です。
    納期は5営業日です。 ~ 納期は5週間です。
    価格は30ドルです。 ~ 価格は30ユーロです。
    参加者は三十人です。 ~ 参加者は十三人です。
    气温是-5度。 ~ 气温是5度。
    我们有三家门店。 ~ 我们有五家门店。
    预算是3万元。 ~ 预算是3亿元。
    每次5毫克。 ~ 每次5克。
    배송은 3일 걸립니다. ~ 배송은 3주 걸립니다.
    요금은 50달러입니다. ~ 요금은 50원입니다.
    두 시간 걸립니다. ~ 다섯 시간 걸립니다.
    티켓은 2장이고 이것은 무료입니다. ~ 티켓은 3장이고 이것은 무료입니다.
    무게는 5kg입니다. ~ 무게는 5g입니다.
    المدة ثلاثة أيام. ~ المدة سبعة أيام.
    السعر 40 درهم. ~ السعر 40 دولار.
    Срок 3 дня. ~ Срок 3 месяца.
    Возврат занимает 5 рабочих дней. ~ Возврат занимает 5 недель.
    Цена 100 рублей. ~ Цена 100 долларов.
    Доставка триває два дні. ~ Доставка триває п'ять днів.
    3 Tage ~ 3 Wochen
    Wir liefern in 4 Werktagen. ~ Wir liefern in 4 Monaten.
    Das Abo kostet 9 Euro pro Monat. ~ Das Abo kostet 9 Euro pro Jahr.
    Die Gebühr beträgt 1.250 Euro. ~ Die Gebühr beträgt 1,25 Euro.
    Es dauert eine Woche. ~ Es dauert drei Tage.
    Die Schulden betragen 2 Billionen Euro. ~ Die Schulden betragen 2 Milliarden Euro.
    Il faut trois jours. ~ Il faut cinq jours.
    Le délai est de 2 ans. ~ Le délai est de 2 mois.
    Son 3 semanas. ~ Son 3 días.
    Cuesta 80 pesos. ~ Cuesta 80 dólares.
    Vinieron cien personas. ~ Vinieron doscientas personas.
    Ho tre gatti. ~ Ho due gatti.
    Leva dois dias. ~ Leva nove dias.
    Trwa 3 dni. ~ Trwa 3 tygodnie.
    Teslimat 3 gün sürer. ~ Teslimat 3 hafta sürer.
    Det tar tre dagar. ~ Det tar fyra dagar.
    Toimitus kestää 3 päivää. ~ Toimitus kestää 3 viikkoa.
    Η παράδοση διαρκεί τρεις ημέρες. ~ Η παράδοση διαρκεί πέντε ημέρες.
    Mất 3 ngày. ~ Mất 3 tuần.
    इसमें 3 दिन लगेंगे। ~ इसमें 3 हफ्ते लगेंगे।
    ใช้เวลา 3 วัน ~ ใช้เวลา 3 สัปดาห์
    Usafirishaji huchukua siku 3. ~ Usafirishaji huchukua wiki 3.
    ডেলিভারিতে ৩ দিন লাগে। ~ ডেলিভারিতে ৩ সপ্তাহ লাগে।
    Nehmen Sie zwei Tabletten. ~ Nehmen Sie eine Tablette.
    Zweimal täglich einnehmen. ~ Dreimal täglich einnehmen.
    Drei Tage. ~ Fünf Tage.
    تم الحجز لثلاثة أيام. ~ تم الحجز لخمسة أيام.
    بلغت الخسائر 3 ملايين يورو. ~ بلغت الخسائر 3 مليارات يورو.
    السعر خمس ليرات. ~ السعر عشر ليرات.
    Fiyat 50 TL. ~ Fiyat 50 dolar.
    A szállítás 3 napig tart. ~ A szállítás 3 hétig tart.
    Ang paghahatid ay tatlong araw. ~ Ang paghahatid ay limang araw.
    Le salon ouvre le 4 juin. ~ Le salon ouvre le 4 juillet.
""")


@pytest.mark.parametrize(("a", "b"), SAME)
def test_one_figure_written_in_two_ways(score, a, b):
    for output, reference in ((a, b), (b, a)):
        assert score("numbers", output, reference) == (1, "")
        assert score("wrong_number", output, reference).value == 0


@pytest.mark.parametrize(("a", "b"), DIFFERENT)
def test_figures_that_differ(score, a, b):
    for output, reference in ((a, b), (b, a)):
        assert score("numbers", output, reference).value < 1
        assert score("wrong_number", output, reference).value == 1


@pytest.mark.parametrize(
    ("context", "output"),
    pairs("""
        房间有40平方米。 ~ 房间十分宽敞，一共40平方米，千万不要错过，万一有问题我们一起解决。
        部屋は40室です。 ~ 千葉のホテルは一番人気で、40室あれば十分です。
        객실은 40개입니다. ~ 이 호텔은 객실이 40개이고, 만일 사원이 오면 이 일을 구해 줍니다.
        Das Hotel hat 40 Zimmer. ~ Es ist ein Hotel mit einem Garten und 40 Zimmern.
        O preço é 40 euros. ~ O preço dos bilhetes é 40 euros.
        Hotel ma 40 pokoi. ~ Ten hotel ma 40 pokoi i ten ogród.
        The hotel has 40 rooms. ~ Otto Dos Santos is due at the 40 rooms in Tres Cantos.
    """),
)
def test_a_word_that_looks_like_a_number_claims_none(score, context, output):
    assert score("numbers", output, row={"context": context}) == (1, "")


def test_the_question_gives_a_short_answer_its_language(score):
    row = {"input": "Wie viele Tage habe ich für die Rückgabe?", "reference": "14"}
    assert score("numbers", "Vierzehn", row=row).value == 1
    assert score("numbers", "Otto", row={"input": "What is the name?", "reference": "8"}).value == 0


@pytest.mark.parametrize("metric", ["numbers", "wrong_number"])
def test_number_words_that_cannot_be_read_are_not_passed(score, metric):
    three, seven = "ডেলিভারিতে তিন দিন লাগে।", "ডেলিভারিতে সাত দিন লাগে।"
    value, reason = score(metric, seven, three)
    assert value is None and "number words" in reason
    assert score(metric, three, three).value is not None
    assert score(metric, "পৌঁছাতে ৩ দিন লাগবে।", "ডেলিভারিতে ৩ দিন লাগে।").value is not None


def test_check_fails_a_wrong_unit_in_german(cli, jsonl, tmp_path):
    checks = tmp_path / "facts.toml"
    checks.write_text('[[checks]]\nscorer = "wrong_number"\n')
    rows = jsonl([{"reference": "Die Reparatur dauert 4 Tage.", "output": "Die Reparatur dauert 4 Monate."}])
    assert "it gives 4 Monate, and not 4 Tage" in cli("check", checks, rows, status=1).stdout


def test_english_loads_no_library_of_other_languages():
    program = """if True:
        import sys
        from calibrate import Row
        from calibrate.scorers import Metric
        rows = [Row("It takes 3 days. Thanks.", reference="72 hours"), Row("Bob Dylan", reference="1941")]
        for name in ("numbers", "wrong_number", "sentences", "final_answer", "key_recall"):
            Metric.build(name).score(rows)
        print(sorted({"babel", "unicode_rbnf", "sentencex"} & set(sys.modules)))
    """
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize(
    ("output", "right", "wrong"),
    pairs("""
        La bonne réponse est la C. ~ C ~ B
        A resposta correta é a letra D, pois A e B são ácidos. ~ D ~ A
        La risposta corretta è B. ~ B ~ C
        Die Antwort ist nicht A, sondern C. ~ C ~ A
        Правильный ответ: C ~ C ~ A
        Doğru cevap B'dir. ~ B ~ D
        A项错误，B项不对，因此答案为C。 ~ C ~ B
        答えは（Ｂ）です。Aは誤りです。 ~ B ~ A
        정답은 C입니다. ~ C ~ A
        الإجابة الصحيحة هي B. ~ B ~ A
        सही उत्तर B है। ~ B ~ C
        Ich wähle Option B. ~ B ~ A
        Het juiste antwoord is A. ~ A ~ B
        Die Antwort lautet 56, denn 7 mal 8 ergibt das. ~ 56 ~ 8
        La réponse à la question 3 est 12, soit 4 fois 3. ~ 12 ~ 3
        答案是18，因为每盒有6个，共3盒。 ~ 18 ~ 3
        Ответ: 42, так как в 6 рядах по 7 мест. ~ 42 ~ 7
        정답은 15입니다. 5개씩 3묶음이기 때문입니다. ~ 15 ~ 3
        答えは東京です。 ~ 東京 ~ 京都
        정답은 서울입니다. ~ 서울 ~ 부산
        Richtig ist B. ~ B ~ A
        La respuesta es doce. ~ 12 ~ 2
    """),
)
def test_the_answer_is_found_after_its_cue(score, output, right, wrong):
    assert score("final_answer", output, right).value == 1
    assert score("final_answer", output, wrong).value == 0


@pytest.mark.parametrize(
    ("output", "reference"),
    pairs("""
        Die Antwort ist B oder C. ~ B
        Die Antwort ist nicht B. ~ B
        答案不是B。 ~ B
        正解はBではありません。 ~ B
        La respuesta es 24 o 25. ~ 24
    """),
)
def test_a_denial_or_a_guess_is_no_answer(score, output, reference):
    assert score("final_answer", output, reference).value == 0


@pytest.mark.parametrize(
    ("word", "found", "not_found"),
    pairs("""
        부산 ~ 기차는 부산에서도 출발합니다. ~ 부산물은 버립니다.
        한국 ~ 본사는 한국에 있어요. ~ 한국어를 배웁니다.
        국 ~ 국을 끓입니다. ~ 미국에 갑니다.
        5 ~ 모두 5명이에요. ~ 모두 5만 명이에요.
        iPhone ~ iPhone을 샀어요. ~ iPhones를 샀어요.
        חיפה ~ נסענו לחיפה. ~ נסענו לחיפהים.
        ים ~ ים גדול ~ מים קרים
        القاهرة ~ سافرنا للقاهرة أمس. ~ سافرنا للقاعدة أمس.
        مصر ~ زرنا تونس ومصر. ~ ذهبنا إلى المصرف.
        שלום ~ שָׁלוֹם לכולם ~ חלום טוב
        إسلام ~ اسلام ~ استلام
        كتاب ~ هذا كتـــاب جديد ~ هذا كاتب جديد
        ещё ~ Нужно еще время. ~ Нужно ешь время.
        замок ~ Это за́мок. ~ Это замковый ключ.
        мой ~ Это мой дом. ~ Это мои дома.
        año ~ Un año más. ~ Un ano más.
        कम ~ यह कम है। ~ यह काम है।
        かき ~ かきです。 ~ かぎです。
    """),
)
def test_particles_and_optional_marks_hide_no_word(score, word, found, not_found):
    assert score("contains", found, word).value == 1
    assert score("contains", not_found, word).value == 0


@pytest.mark.parametrize(
    ("output", "reference", "value"),
    [
        ("회의는 부산에서 열립니다.", "부산", 1),
        ("회의는 부산에서 열립니다.", "부산입니다", 1),
        ("부산물이 나옵니다.", "부산", 0),
        ("הוא גר בחיפה.", "חיפה", 1),
        ("Merkez Ankara'da bulunuyor.", "Ankara", 1),
        ("Il vient de l'Italie.", "Italie", 1),
    ],
)
def test_a_key_term_is_found_under_its_particle(score, output, reference, value):
    assert score("key_recall", output, reference).value == value


@pytest.mark.parametrize(
    ("count", "output"),
    pairs("""
        1 ~ Wir haben z. B. Äpfel, Birnen usw. im Angebot.
        1 ~ Das Büro liegt im 2. Stock, Zimmer Nr. 14.
        1 ~ Der Preis gilt zzgl. Steuer bzw. Zoll ab dem 1. Januar.
        2 ~ Wir sind in Raum 4. Der Kurs beginnt dort.
        2 ~ Das ist gut. 3 Tage reichen aus.
        2 ~ Es sind noch 5 km. Danach kommt der See.
        2 ~ Wir kommen im Mai. Dann ist es warm.
        2 ~ Das ist eben so. Wir bleiben hier.
        1 ~ La Sra. López vive en EE. UU. desde 2019.
        2 ~ La casa está junto al mar. Tiene un jardín.
        2 ~ Creo que no. Vuelve mañana por la tarde.
        1 ~ Mme. Curie habite av. Foch, à env. 3 km d'ici.
        1 ~ Il dott. Rossi riceve a pag. 4 del modulo.
        2 ~ Oggi sto bene. Domani vado al lavoro.
        1 ~ A loja fica na Av. Paulista, aprox. 3 km daqui.
        1 ~ Офис находится на ул. Ленина, д. 5, в г. Казани.
        1 ~ هذا د. أحمد في العيادة.
        2 ~ Это наш дом. Он очень старый.
        1 ~ Biuro jest przy ul. Długiej, ok. 5 km stąd.
        1 ~ Dat geldt o.a. Voor dhr. Jansen en zijn buren.
        1 ~ Mødet er den 3. maj kl. 10 i salen.
    """),
)
def test_an_abbreviation_ends_no_sentence(score, count, output):
    assert score("sentences", output).value == int(count)
