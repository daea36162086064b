<?xml version='1.0' encoding='UTF-8' standalone='yes'?>
<collection><source>Journal</source>
<date>20261229</date>
<key>nosograph</key>
<document><id>document_1.txt</id><infon key="year">1929</infon><passage><infon key="type">paragraph</infon><infon key="line">1</infon><offset>0</offset><text>🩺 Phthisis and measles.</text><annotation id="1"><infon key="type">Disease</infon><infon key="identifier">DOID:2957</infon><infon key="flag">historical</infon><infon key="label">pulmonary tuberculosis</infon><location offset="2" length="8"/><text>Phthisis</text></annotation><annotation id="2"><infon key="type">Disease</infon><infon key="identifier">DOID:8622</infon><infon key="label">measles</infon><location offset="15" length="7"/><text>measles</text></annotation></passage></document>
</collection>