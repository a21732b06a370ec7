// Answers that need no outside file. Where OpenSSL has the algorithm it agrees with them; the rest
// were recorded from kernels that pass the published vectors.
#include <map>

#include "hash/family.hpp"

namespace fhash::test {
namespace {

struct Answers {
    std::string algorithm;
    std::string empty;
    std::string word;   // "fhash"
    std::string count;  // 1000 bytes that count from 0, modulo 251
};

const Answers known_answers[] = {
    {"sha256", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
     "d9ffc462b25db032256f0c857269e3445401fbf0d2435d70c5802be4f912ba7f",
     "4e4c294b331f7a2099a379bec34b9f9fc03dc46ab465d998f4d683da53487e6d"},
    {"sha224", "d14a028c2a3a2bc9476102bb288234c415a2b01f828ea62ac5b3e42f",
     "333f3ad26e8715c2faea15c65cbf9559e334077e5ed27ffaf55fbb21",
     "c182669a7f6629dc7fd8a9198f15af15adbbaeffa1842e854f681357"},
    {"sha384",
     "38b060a751ac96384cd9327eb1b1e36a21fdb71114be07434c0cc7bf63f6e1da"
     "274edebfe76f65fbd51ad2f14898b95b",
     "2a3b68550a210a08c1b643e06fcaa6b224b68197d98ea1eda1c4665e021b8ada"
     "04a8c9e34ee8606ebc87835faf3ac3fd",
     "7a2f8c7f12344964a13cb9260492b845e56615d6152b9eb9e54b580fc88405e6"
     "4f31813bfda10de2a642fdf1676c61b4"},
    {"sha512",
     "cf83e1357eefb8bdf1542850d66d8007d620e4050b5715dc83f4a921d36ce9ce"
     "47d0d13c5d85f2b0ff8318d2877eec2f63b931bd47417a81a538327af927da3e",
     "eca909070453132999a357b076bb6efb021ba8846bc53b06f83b379170cff07e"
     "f9ef8f132525ab9953e2f6535b5bd82bbe27062b61b5dd24689763736bfa9058",
     "5096498d96f50f9a137c4db5b8b0cd38383ad55350fb5a98805fedc31fa1262f"
     "1f0cf4d6f12d7ecd8dedd933a4c9126344fe22e937a8ad35fdeae1e876ae698b"},
    {"sha512-256", "c672b8d1ef56ed28ab87c3622c5114069bdd3ad7b8f9737498d0c01ecef0967a",
     "eeaa9bfcb0c99f7fb108708ca621a7497335aa5ffde7539a9982f1ac0bf6aecb",
     "974bc1ca87fcb8f487f65a650d1eeeebdc0cc269381b9eeb708cc4ea6d4954f2"},
    {"sha1", "da39a3ee5e6b4b0d3255bfef95601890afd80709", "bd8a651ecb8a03cf9958f85574164304c289e56c",
     "c9c960a0b925474fab83942cc27d504fc24ac37b"},
    {"md5", "d41d8cd98f00b204e9800998ecf8427e", "fe44e12cb08cafad58c80491dc098605",
     "a24f1e3ef66950e1327f210e3997ba2c"},
    {"md4", "31d6cfe0d16ae931b73c59d7e0c089c0", "24288ba2067af98ee3fd63b88a292e2d",
     "9146d274cb46d791aefb861959aa5e98"},
    {"ripemd", "9f73aa9b372a9dacfb86a6108852e2d9", "0fdf4b92d96062fbe61d19bf998e4f69",
     "d7db51fe37cafa524e2332ede8512942"},
    {"ripemd-128", "cdf26213a150dc3ecb610f18f6b38b46", "7bae09e0aebcd9d757287ebde98036bc",
     "f174716778da7056e632467db4cb5883"},
    {"ripemd-160", "9c1185a5c5e9fc54612808977ee8f548b2258d31",
     "80a28bfad34b2c2448f1d245f77ff4925c017d2d", "6864b0b9f86a879be2680824c81dbce9c5350281"},
    {"blake-256", "716f6e863f744b9ac22c97ec7b76ea5f5908bc5b2f67c61510bfc4751384ea7a",
     "6e391463fdcb28f86cc859ab43379374bd5d683b09f1448f24961bb7f0ce122d",
     "fafbd6ed43dc995c1cb869a913066c0ec98f8f739ef34efc2f247df1f4629f3b"},
    {"blake-512",
     "a8cfbbd73726062df0c6864dda65defe58ef0cc52a5625090fa17601e1eecd1b"
     "628e94f396ae402a00acc9eab77b4d4c2e852aaaa25a636d80af3fc7913ef5b8",
     "c536d98d73af112f4787bcd48d421d2896b43a64ae2bfde421aa46f421fcf10e"
     "f0d5c0a695151876ae6dec917be0566725484ff26e1871995bec72d8825ffc14",
     "76918bae6258af07117391bcd4a6f1f1e5a38837061a30c2f7110405337bf6b8"
     "d17f01bd482115b1f786646a491efae94809b76e43f8bff347e5c8d8a6c5b3df"},
    {"groestl-256", "1a52d11d550039be16107f9c58db9ebcc417f16f736adb2502567119f0083467",
     "5c5fd8c4864c67d395e1ff041455399e9dc9d29a6c5369e4d9b9e078e403e8ba",
     "6cf3d880bad7984385e4f5a313c8558b5c96cf1f1fd970f1f96557529295095d"},
    {"groestl-512",
     "6d3ad29d279110eef3adbd66de2a0345a77baede1557f5d099fce0c03d6dc2ba"
     "8e6d4a6633dfbd66053c20faa87d1a11f39a7fbe4a6c2f009801370308fc4ad8",
     "23979ba9b874de2b92d85a08eb5a9344bceec0d0824e159fc0f3aa4741fba74c"
     "da9c5adddc44e2583303a2c437579c215b0088a85184d60b316483f45dcc8c0d",
     "3467cf6189535c316e6a4e9081fabe6b308758f7a515ea76205dc62d711d5daf"
     "0478628fbcd8fa3e4fe348173f2b5f8c77e4bb34a8a3fa0c1ad24511be15c87d"},
    {"jh-256", "46e64619c18bb0a92a5e87185a47eef83ca747b8fcc8e1412921357e326df434",
     "3919d83497c624f84aebe54242bb9802d6818f2df70e0435b0f90f70cb1a0789",
     "e62a39aaa4e2f68cee499949f31d0efed146c92ff7048fe0498528ea7e2e78bf"},
    {"jh-512",
     "90ecf2f76f9d2c8017d979ad5ab96b87d58fc8fc4b83060f3f900774faa2c8fa"
     "be69c5f4ff1ec2b61d6b316941cedee117fb04b1f4c5bc1b919ae841c50eec4f",
     "f01fef79dc45d045b91ca5ec439bb6d882f3b4a6c964e3fc9da1714374ed1201"
     "3a9f4fbbd9daf635008592a9a82d0d9d3c9e18897a1210eea8ab5e93e1f3bae1",
     "e90d65034f1c46b9e5255029cdc71b1558cf233d3cc026d301bdea3078cd84a8"
     "388457288517514515c3d4e3c3699e0ae9d66c0f9d6507860426886f7af52237"},
    {"keccak-256", "c5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470",
     "0184789fa07d444b4a3e999d67b81062e2cdb572c791eb1444ca645f131d4bf5",
     "af692982e84a5a9688359025660a7857cd28ee7c8d867cfa1677baf2e6d1f63b"},
    {"keccak-512",
     "0eab42de4c3ceb9235fc91acffe746b29c29a8c366b7c60e4e67c466f36a4304"
     "c00fa9caf9d87976ba469bcbe06713b435f091ef2769fb160cdab33d3670680e",
     "5a970dadef17a10d25cf401ea3fc2958af51faad900d496806796b1e2e315451"
     "33cf770c93857844b105a0a9c18c02e50905f4942af85645cf8593cc9739dfe4",
     "dec8169d40c30076041b00181c5fdfcc36b95f2acb6ff5bbaea772c37d91885b"
     "4c85b1463c718e9e6ffed3896c01d2aede2904c80c1fd6d6d4a5e87b991db490"},
    {"sha3-256", "a7ffc6f8bf1ed76651c14756a061d662f580ff4de43b49fa82d80a4b80f8434a",
     "c1cc96e549f0d53b3675664a98154d68987a5dee74690252bca54196d4b3112a",
     "48e66a01861d0eadaacdb7a6ae7db6b9ac79242ecced4154a9fbb33c4e3cc571"},
    {"sha3-512",
     "a69f73cca23a9ac5c8b567dc185a756e97c982164fe25859e0d1dcc1475c80a6"
     "15b2123af1f5f94c11e3e9402c3ac558f500199d95b6d3e301758586281dcd26",
     "5a039cd7c8776f58446bebefb23bdac877a4bc9e32f247ba7e14650185c663ee"
     "5d09963f08c094b9777ff954e4e72f5cbbf189351fa00b05bb71c366d568fccb",
     "b8030d306ae990bc794bfb3a6100f67851889d6c272257afac7d1077a18660d6"
     "ea8d0da5d2299c3ebaa0d34baf62cc58ac1fd4476506cf512a4897bb083a6fc4"},
    {"skein-512-256", "39ccc4554a8b31853b9de7a1fe638a24cce6b35a55f2431009e18780335d2621",
     "354bca6118af3bf53072cb53033ad323ea259bc2ca7f96931a03fea68f9c83bf",
     "b812f360ccb357bb6f8fa529f0a21c98353b198a203ceaa1f8e08a608aab83e6"},
    {"skein-512-512",
     "bc5b4c50925519c290cc634277ae3d6257212395cba733bbad37a4af0fa06af4"
     "1fca7903d06564fea7a2d3730dbdb80c1f85562dfcc070334ea4d1d9e72cba7a",
     "27a76d7da9e976638d99567c348643ddcb5c06a9d2366fc9830bd4892605fd97"
     "1cfee7782771927e38cee07e83d9be45e1a0eb366f45b2bd0de0785dab691d95",
     "5093bcd3bb024002009e826f76f221ed3bb1fdbd1f8f46df1c2c634e5125f0af"
     "955ecd01f95d29b4303d046fcf46482f9cabc9f1233eee85a5b57285f83d6035"},
    // From Python's hashlib and zlib, and from xxhsum.
    {"sha3-224", "6b4e03423667dbb73b6e15454f0eb1abd4597f9a1b078e3f5b5a6bc7",
     "9594c30c5de060370404dd18bfd8e9fd7df74e97c99eb75f9e37eb75",
     "51481b8dbd6b73dd110a967f438aa22facfcdce1eb5d2b36a5ec023f"},
    {"sha3-384",
     "0c63a75b845e4f7d01107d852e4c2485c51a50aaaa94fc61995e71bbee983a2a"
     "c3713831264adb47fb6bd1e058d5f004",
     "09351bfd5143064ccc8d00b852e16911daeb89f96989672f662906a8a313e47c"
     "73fb501f8ec12991d8e0a841be621f11",
     "43e60a7ef818a0e367fcd4ede8f5fabbdb7090cb45972bb7a84038cc3abf4fc2"
     "6c4f44b59d3a0306c973b66e84c8890b"},
    {"blake2b",
     "786a02f742015903c6c6fd852552d272912f4740e15847618a86e217f71f5419"
     "d25e1031afee585313896444934eb04b903a685b1448b755d56f701afe9be2ce",
     "fe20bfa0fe5bca7eca50aa23aa1a0107552eaa3093072a7bafd3e4784c4ea468"
     "03f16bb5efccb55334d6fae933b9014a1d677662615e76793c2bb51843acade7",
     "c11e1c0340bd7e5a1b275f1230c962fad215ecb1391486e74e31b960a2f29963"
     "81a5fad092da06841d5f26e38f6ecfeaf441acbcd1c2de61aef121e7927175f5"},
    {"blake2b-256", "0e5751c026e543b2e8ab2eb06099daa1d1e5df47778f7787faab45cdf12fe3a8",
     "7066e95bc70b47efb8ed33eb3f68cb22495a68ed8c05870cb93ed79d045c9c98",
     "b372d0608f720c8c3dd41e9c8eecb10143b41abe520b616607e754bf79c08331"},
    {"xxh64", "ef46db3751d8e999", "e42d7062a9fb6ae6", "f306f04aa88b54d3"},
    {"xxh3", "2d06800538d394c2", "f5c4b0783076458a", "33ef703fb2b20ed1"},
    {"xxh128", "99aa06d3014798d86001c324468d497f", "7870d3c6c90ac5d55ba5bba4764bece2",
     "18bf41bc8229e27733ef703fb2b20ed1"},
    {"crc32", "00000000", "20acc854", "721746a6"},
};

}  // namespace

TEST_CASE("known answers on every kernel") {
    std::vector<std::uint8_t> count(1000);
    for (std::size_t i = 0; i < count.size(); ++i) count[i] = static_cast<std::uint8_t>(i % 251);
    for (const Algorithm& algorithm : algorithms()) {
        if (algorithm.is_tree() || algorithm.part_size > 0) continue;
        INFO(algorithm.name);
        const Answers* answers =
            std::find_if(std::begin(known_answers), std::end(known_answers),
                         [&](const Answers& row) { return row.algorithm == algorithm.name; });
        REQUIRE(answers != std::end(known_answers));
        on_each_kernel(algorithm, [&](Scheduler& scheduler) {
            CHECK(hash_one(scheduler, {}).hex() == answers->empty);
            CHECK(hash_one(scheduler, bytes_of("fhash")).hex() == answers->word);
            CHECK(hash_one(scheduler, count).hex() == answers->count);
        });
    }
}

TEST_CASE("a message that is started again keeps nothing from before") {
    const std::string pattern(300, 'x');
    RepeatingMessage reused(bytes_of(pattern), 0);
    for (const Algorithm& algorithm : algorithms()) {
        if (algorithm.is_tree()) continue;
        on_each_kernel(algorithm, [&](Scheduler& scheduler) {
            for (const std::size_t size : {299, 0, 128, 5}) {
                reused.size = size;
                reused.delivered = 0;
                scheduler.start(reused);
                scheduler.drain();
                CHECK(reused.result.hex() ==
                      hash_one(scheduler, bytes_of(pattern).first(size)).hex());
            }
        });
    }
}

}  // namespace fhash::test
